pub mod agent;
pub mod document;
pub mod plan;
pub mod problem;
pub mod text;
