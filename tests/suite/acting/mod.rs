//! Actions: each does what was asked or says why not, and answers with what changed.

mod effects;
