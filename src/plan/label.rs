//! Quick labels: one word from the reviewer that carries a whole instruction to the agent.

pub const LOOKS_GOOD: &str = "looks-good";
/// The label of a struck-out range.
pub const REMOVE: &str = "remove";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Label {
    pub name: String,
    pub instruction: String,
}

pub fn builtin_labels() -> Vec<Label> {
    [
        ("question", "Answer this in a reply. Change the plan only if the answer calls for it."),
        ("verify", "Check this against the code or its docs, and correct it if it is wrong."),
        ("needs-tests", "Say how this will be tested."),
        ("alternatives", "Weigh other ways to do this, keep the best, and give the reason in a reply."),
        ("out-of-scope", "This is outside the task. Take it out, with whatever exists only for it."),
        (LOOKS_GOOD, "Keep this as it is."),
        (REMOVE, "Remove this."),
    ]
    .map(|(name, instruction)| Label { name: name.into(), instruction: instruction.into() })
    .into()
}
