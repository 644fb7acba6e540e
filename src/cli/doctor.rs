use super::Context;
use crate::doctor::{self, Health};
use anyhow::Result;

/// Check the plans, the journal and the agents' set-up, and repair what is derived
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let findings = doctor::examine(&cx.workspace()?)?;
        cx.exit_code = u8::from(findings.iter().any(|finding| finding.status == Health::Problem));
        if cx.json {
            return cx.print_json(&findings);
        }
        for finding in &findings {
            let status = format!("{:?}", finding.status).to_lowercase();
            cx.say(&format!("{status:<9}{:<8}{}", finding.area, finding.text))?;
        }
        Ok(())
    }
}
