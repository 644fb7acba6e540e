//! The flags that put a review in the browser, and the hidden command that draws its diagrams.

use super::Context;
use crate::plan::PlanId;
use crate::problem::usage;
use crate::web::{self, Options};
use crate::workspace::Workspace;
use anyhow::Result;
use std::io::Write;

#[derive(clap::Args, Clone)]
pub struct Browser {
    /// Review in the browser
    #[arg(long)]
    pub web: bool,
    /// With --web, the port on 127.0.0.1 [default: any free one]
    #[arg(long, value_name = "N", env = "PLANX_PORT", hide_env_values = true)]
    // Parsed only when it is used, so that a bad PLANX_PORT cannot fail other commands, or make a hook block.
    port: Option<String>,
    /// With --web, only print the address
    #[arg(long)]
    no_open: bool,
}

impl Browser {
    /// With `once`, it returns at the first decision, and the address goes to standard error, because standard output
    /// is for what follows.
    pub fn serve(
        &self,
        workspace: &Workspace,
        id: &PlanId,
        (a, b): (Option<&str>, Option<&str>),
        once: bool,
    ) -> Result<()> {
        let parse = |typed: &str| {
            typed.parse().map_err(|_| {
                usage(format!("`{typed}` is not a port"), "give --port or PLANX_PORT a number up to 65535")
            })
        };
        let port = self.port.as_deref().filter(|typed| !typed.is_empty()).map(parse).transpose()?;
        web::serve(workspace, id, Options { a, b, port, open: !self.no_open, once }, |url| {
            if once {
                writeln!(std::io::stderr(), "{url}")?;
            } else {
                writeln!(std::io::stdout(), "{url}")?;
            }
            Ok(writeln!(std::io::stderr(), "The review is at that address. Ctrl+C ends it, and loses nothing.")?)
        })
    }
}

/// Draw the Mermaid diagram on standard input as SVG
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Mermaid {
    /// Draw Markdown as HTML instead
    #[arg(long)]
    markdown: bool,
}

impl Mermaid {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let text = std::io::read_to_string(std::io::stdin())?;
        cx.verbatim(&if self.markdown { web::static_html(&text) } else { web::draw_diagram(&text)? })
    }
}
