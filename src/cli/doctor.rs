use super::Context;
use crate::doctor;
use crate::doctor::Health;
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
        findings.iter().try_for_each(|finding| {
            cx.say(&format!("{:<9}{:<8}{}", format!("{:?}", finding.status).to_lowercase(), finding.area, finding.text))
        })
    }
}
