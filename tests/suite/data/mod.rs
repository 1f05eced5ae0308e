//! Getting data out: rows, PDFs and whole sites.

mod crawling;
mod pdfs;
mod rows;
