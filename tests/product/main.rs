//! The real binary, in real repositories, with a cleared environment and a fresh HOME.

mod manual;
mod sandbox;
mod screens;
mod terminal;
