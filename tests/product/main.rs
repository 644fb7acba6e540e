//! The real binary, in real repositories, with a cleared environment and a fresh HOME.

mod commands;
mod exports;
mod hooks;
mod manual;
mod sandbox;
mod screens;
mod sharing;
mod terminal;
