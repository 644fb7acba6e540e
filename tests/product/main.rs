//! The real binary, in real repositories, with a cleared environment and a fresh HOME.

mod code;
mod commands;
mod credentials;
mod editor;
mod exports;
mod hooks;
mod layers;
mod manual;
mod panics;
mod review;
mod runs;
mod sandbox;
mod screens;
mod sharing;
mod started_by_planx;
mod terminal;
