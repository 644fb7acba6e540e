//! planx keeps an AI agent's plan, and its review, in the user's own git repository.
//!
//! Imports point only downward, in the order of `docs/architecture.md`.

pub mod agent;
pub mod api;
pub mod build;
pub mod capture;
pub mod catalog;
pub mod cli;
pub mod config;
pub mod demo;
pub mod disk;
pub mod doctor;
pub mod document;
pub mod editor;
pub mod exchange;
pub mod git;
pub mod hook;
pub mod http;
pub mod mcp;
pub mod panics;
pub mod plan;
pub mod problem;
pub mod review;
pub mod run;
pub mod secrets;
pub mod store;
pub mod sync;
pub mod text;
pub mod tui;
pub mod web;
pub mod workflow;
pub mod workspace;
