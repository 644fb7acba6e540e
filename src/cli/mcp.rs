use super::Context;
use anyhow::Result;

/// Serve planx's tools to an agent over standard input and output
///
/// `planx add-skills --mcp` registers it.
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        crate::mcp::serve(cx.dir().into())
    }
}
