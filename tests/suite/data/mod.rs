//! Getting data out: rows, PDFs and whole sites.

mod crawling;
mod files;
mod grids;
mod paging;
mod pdfs;
mod rows;
mod text;
