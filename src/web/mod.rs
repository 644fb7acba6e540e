//! The browser front end, and the same page as one file. It draws what `review` gives, and works nothing out itself.

mod actions;
mod apart;
mod diagram;
mod nodes;
mod page;
mod rendered;
mod server;
mod view;

pub use diagram::draw as draw_diagram;
pub use page::{export, is_page, link_view, static_html, viewer};
pub use rendered::{Pictures, render};
pub use server::{Options, serve};
