//! The document model and the diff of meaning: examples, and properties over generated Markdown.

mod diff_examples;
mod generate;
mod hidden_text;
mod mapping;
mod meaning;
mod quiet;
mod reading;
mod support;
mod topic;
mod unified;
