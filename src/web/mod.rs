//! The browser front end, and the same page as one file. It draws what `review` gives, and works nothing out itself.

mod diagram;
mod export;
mod messages;
mod nodes;
mod page;
mod rendered;
mod reviewer;
mod server;
mod subprocess;
#[cfg(test)]
mod typescript;
mod view;

pub use diagram::draw as draw_diagram;
pub use export::{export, link_view, static_html, viewer};
pub use nodes::Node;
pub use page::is_page;
pub use rendered::{Pictures, render};
pub use server::{Options, serve};
