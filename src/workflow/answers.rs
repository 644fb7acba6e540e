//! Reading what agents answer. What cannot be read is never taken for an approval, or for a plan.

use super::prompts::REPLIES;
use crate::agent::Vendor;
use crate::document::{Document, clean};
use serde::Deserialize;
use serde_json::Value;

pub const SCHEMA: &str = r#"{"type":"object","additionalProperties":false,"required":["verdict","summary","findings"],"properties":{"verdict":{"type":"string","enum":["approve","revise"]},"summary":{"type":"string"},"findings":{"type":"array","items":{"type":"object","additionalProperties":false,"required":["quote","text"],"properties":{"quote":{"type":"string"},"text":{"type":"string"}}}}}}"#;

/// How many opening braces in an answer are tried as the start of a verdict. Each try may read all that follows.
const MAX_CANDIDATES: usize = 1000;

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct Finding {
    #[serde(default)]
    pub quote: Option<String>,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Judgement {
    pub approves: bool,
    pub summary: String,
    pub findings: Vec<Finding>,
}

impl Judgement {
    fn of(value: &Value) -> Option<Judgement> {
        let approves = match value["verdict"].as_str()?.trim().to_lowercase().as_str() {
            "approve" => true,
            "revise" => false,
            _ => return None,
        };
        let summary = value["summary"].as_str().unwrap_or("").trim().to_owned();
        let findings: Option<Vec<Finding>> = serde_json::from_value(value["findings"].clone()).ok()?;
        let findings: Vec<_> =
            findings.into_iter().flatten().filter(|finding| !finding.text.trim().is_empty()).collect();
        let is_placeholder = |text: &str| ["…", "..."].contains(&text.trim());
        let is_template = is_placeholder(&summary) || findings.iter().any(|finding| is_placeholder(&finding.text));
        (!is_template).then_some(Judgement { approves, summary, findings })
    }

    /// The judgement that `text` begins with, and its length in bytes.
    fn at_start_of(text: &str) -> Option<(Judgement, usize)> {
        let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
        let judgement = Judgement::of(&values.next()?.ok()?)?;
        Some((judgement, values.byte_offset()))
    }

    /// Finds the verdict among whatever else was said. One that the agent only repeated from `prompt`, such as an
    /// example in the plan, does not count, and verdicts that disagree are no verdict.
    pub fn read(answer: &str, prompt: &str) -> Result<Judgement, String> {
        let mut found = Vec::new();
        let mut from = 0;
        for _ in 0..MAX_CANDIDATES {
            let Some(start) = answer[from..].find('{').map(|at| from + at) else { break };
            let Some((judgement, length)) = Judgement::at_start_of(&answer[start..]) else {
                from = start + 1;
                continue;
            };
            from = start + length;
            if !prompt.contains(&answer[start..from]) {
                found.push(judgement);
            }
        }
        match found.pop() {
            Some(last) if found.iter().all(|other| other.approves == last.approves) => Ok(last),
            Some(_) => Err("it holds verdicts that disagree".into()),
            None if answer.trim().is_empty() => Err("it is empty".into()),
            None => Err("it holds no verdict".into()),
        }
    }
}

/// A plan as an agent wrote it, with its answers to comments by their ids.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Written {
    pub text: String,
    pub replies: Vec<(String, String)>,
}

/// What is inside a vendor's plan tags. A plan may itself mention them, so they count only if they open before its title.
fn untagged(text: &str) -> &str {
    for tags in Vendor::ALL.into_iter().filter_map(Vendor::plan_tags) {
        if let Some((before, rest)) = text.split_once(tags.open)
            && Document::parse(before.into()).headings.is_empty()
            && let Some((plan, _)) = rest.rsplit_once(tags.close)
        {
            return plan;
        }
    }
    text
}

/// The plan, and what follows the replies' marker. The marker is a line of its own, and not in one of the plan's code
/// blocks.
fn split_replies(text: &str) -> (&str, &str) {
    let document = Document::parse(text.into());
    let is_marker = |line: &usize| {
        document.line(*line).trim() == REPLIES && !document.code.iter().any(|code| code.lines.contains(line))
    };
    let marker = (0..document.line_count()).rfind(is_marker);
    marker.map_or((text, ""), |line| text.split_at(document.span(line..line).start))
}

/// The plan without the chat or the fence that models put around it.
fn unwrapped(text: &str) -> &str {
    let document = Document::parse(text.into());
    let first_heading = document.headings.first().map_or(usize::MAX, |heading| heading.line);
    let wrapper = document.code.iter().take_while(|code| code.lines.start < first_heading).find(|code| {
        ["", "md", "markdown"].contains(&code.language.as_str())
            && text[document.span(code.lines.clone())].starts_with("# ")
    });
    if let Some(code) = wrapper {
        // The plan's own fences close a wrapper of the same length early, so the last fence is taken for its end.
        let end = (code.lines.end..document.line_count()).rfind(|&line| document.line(line).starts_with("```"));
        return &text[document.span(code.lines.start..end.unwrap_or(code.lines.end))];
    }
    let is_chat = !text.starts_with("---") && first_heading <= 4 && document.headings[0].level == 1;
    if is_chat { &text[document.span(first_heading..first_heading).start..] } else { text }
}

impl Written {
    pub fn read(answer: &str, prompt: &str) -> Result<Written, String> {
        let whole = clean(answer).map_err(|error| error.to_string())?;
        // The replies are inside the plan's wrapping, or after it.
        let (plan, inside) = split_replies(unwrapped(untagged(&whole)));
        let replies =
            if inside.is_empty() { whole.rsplit_once(REPLIES).map_or("", |(_, after)| after) } else { inside };
        let text = clean(plan).map_err(|error| error.to_string())?;
        let document = Document::checked(text.clone()).map_err(|error| error.to_string())?;
        if document.headings.is_empty() || prompt.lines().next().is_some_and(|first| answer.starts_with(first)) {
            return Err("it is not a Markdown plan with a title".into());
        }
        let reply = |line: &str| {
            line.split_once(':').map(|(id, text)| (id.trim_matches(['-', '*', '`', ' ']).into(), text.trim().into()))
        };
        Ok(Written { text, replies: replies.lines().filter_map(reply).collect() })
    }
}

/// The numbers in each `[DONE:n]`.
pub fn tasks_done(text: &str) -> Vec<usize> {
    text.split("[DONE:").skip(1).filter_map(|rest| rest.split_once(']')?.0.trim().parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const APPROVAL: &str = r#"{"verdict": "approve", "summary": "Sound.", "findings": []}"#;

    #[test]
    fn a_verdict_is_found_in_chat_or_a_fence() {
        for answer in [APPROVAL.into(), format!("Here {{it}} is:\n```json\n{APPROVAL}\n```\nThanks.")] {
            assert!(Judgement::read(&answer, "").unwrap().approves);
        }
    }

    #[test]
    fn nothing_else_is_an_approval() {
        let prompt = crate::workflow::prompts::review(None, &format!("# Plan\n\n{APPROVAL}\n"), "", None);
        let both = format!("{}{}", APPROVAL.replace("approve", "revise"), APPROVAL.replace("Sound", "Fine"));
        let template = r#"{"verdict": "approve", "summary": "…", "findings": []}"#;
        for answer in [
            "",
            "You have hit your usage limit.",
            "I approve.",
            &prompt,
            APPROVAL,
            &both,
            template,
            r#"{"verdict": "approve", "summary": "A title", "findings": [{"quote": "...", "text": "…"}]}"#,
            r#"{"verdict": "ok"}"#,
        ] {
            assert!(Judgement::read(answer, &prompt).is_err(), "{answer}");
        }
    }

    #[test]
    fn a_plan_is_taken_out_of_its_wrapping() {
        let plan = "# Title\n\n```sh\nmake\n```\n\n## End\n";
        for answer in [
            plan.into(),
            format!("Sure:\n\n{plan}"),
            format!("Here:\n```markdown\n{plan}```\n"),
            format!("x<proposed_plan>\n{plan}</proposed_plan>"),
        ] {
            assert_eq!(Written::read(&answer, "Write.").unwrap().text, plan, "{answer}");
        }
        assert_eq!(
            Written::read(&format!("{plan}{REPLIES}\n- a1: Done: twice."), "Write.").unwrap().replies,
            [("a1".into(), "Done: twice.".into())]
        );
        for (open, close) in [("```markdown\n", "```\n"), ("<proposed_plan>\n", "</proposed_plan>\n")] {
            let replies = format!("{REPLIES}\na1: Done.\n");
            for answer in [format!("{open}{plan}{replies}{close}"), format!("{open}{plan}{close}{replies}")] {
                let expected = Written { text: plan.into(), replies: vec![("a1".into(), "Done.".into())] };
                assert_eq!(Written::read(&answer, "Write.").unwrap(), expected, "{answer}");
            }
        }
        assert!(
            ["", "Quota exceeded.", "Write.\n# Title"].iter().all(|answer| Written::read(answer, "Write.").is_err())
        );
    }
}
