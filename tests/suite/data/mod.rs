//! Getting data out: rows, PDFs and whole sites.

mod crawling;
mod files;
mod pdfs;
mod rows;
mod text;
