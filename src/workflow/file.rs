//! `workflow.yaml`, as it is written.

use super::{Aggregation, yaml};
use crate::problem::usage;
use anyhow::Result;
use serde::Deserialize;
use serde::de::{self, Deserializer, value::MapAccessDeserializer};
use std::collections::BTreeMap;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct AgentEntry {
    pub command: Option<String>,
    pub args: Vec<String>,
    pub model: Option<String>,
    pub base_url: Option<String>,
    pub api_key_env: Option<String>,
    pub temperature: Option<f64>,
    pub max_tokens: Option<u64>,
}

#[derive(Debug, Clone, Default, Deserialize)]
pub(super) struct RoleFields {
    pub agent: String,
    pub model: Option<String>,
    /// The name that a reviewer's findings go under.
    pub id: Option<String>,
    /// Added to what it is asked.
    pub prompt: Option<String>,
}

/// An agent's name alone, or the fields.
#[derive(Debug, Clone)]
pub(super) struct Role(pub RoleFields);

impl Role {
    pub fn of(agent: &str) -> Role {
        Role(RoleFields { agent: agent.into(), ..RoleFields::default() })
    }
}

// An untagged enum would lose the line of a mistake inside it, and the keys that nothing read.
impl<'de> Deserialize<'de> for Role {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Role, D::Error> {
        struct NameOrFields;
        impl<'de> de::Visitor<'de> for NameOrFields {
            type Value = Role;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("an agent's name, or {agent: NAME}")
            }

            fn visit_str<E>(self, name: &str) -> Result<Role, E> {
                Ok(Role::of(name))
            }

            fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Role, A::Error> {
                RoleFields::deserialize(MapAccessDeserializer::new(map)).map(Role)
            }
        }
        deserializer.deserialize_any(NameOrFields)
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Reviewing {
    pub agents: Option<Vec<Role>>,
    pub aggregation: Option<Aggregation>,
    pub sequential: Option<bool>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Building {
    pub agent: Option<String>,
    pub model: Option<String>,
    pub checks: Vec<String>,
    pub reviewer: Option<Role>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Roles {
    pub planning: Option<Role>,
    pub reviewing: Reviewing,
    pub revising: Option<Role>,
    pub building: Option<Building>,
    pub max_iterations: Option<std::num::NonZeroU32>,
    pub failure_policy: Option<FailurePolicy>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(default)]
pub struct FailurePolicy {
    pub max_retries: u32,
    pub backoff_secs: f64,
    pub idle_timeout_secs: u32,
    pub total_timeout_secs: u32,
}

impl Default for FailurePolicy {
    fn default() -> Self {
        FailurePolicy { max_retries: 2, backoff_secs: 5.0, idle_timeout_secs: 600, total_timeout_secs: 3600 }
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Content {
    pub agents: BTreeMap<String, AgentEntry>,
    pub workflow: Roles,
    pub packs: BTreeMap<String, Roles>,
    pub failure_policy: Option<FailurePolicy>,
}

/// The default is no file at all.
#[derive(Debug, Clone, Default)]
pub struct WorkflowFile {
    name: String,
    text: String,
    pub(super) content: Content,
    /// One line for each key that planx does not act on.
    pub warnings: Vec<String>,
}

impl WorkflowFile {
    pub fn parse(name: &str, bytes: &[u8]) -> Result<WorkflowFile> {
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        if is_malformed {
            return Err(usage(format!("{name} is not valid text"), "save it as UTF-8"));
        }
        let text = yaml::with_plain_spaces(&text);
        let mistake = |(line, error)| usage(format!("{name}:{line}: {error}"), "correct that line");
        let (content, unread): (Option<Content>, _) = yaml::parse(&text).map_err(mistake)?;
        let unread = unread.iter().map(|path| path.trim_start_matches("?."));
        let warnings = unread
            .map(|path| format!("{name}:{}: planx does not act on `{path}`", yaml::line_of(&text, path)))
            .collect();
        Ok(WorkflowFile { name: name.into(), text, content: content.unwrap_or_default(), warnings })
    }

    /// Other tools use the same file name.
    pub fn is_another_tools(&self) -> bool {
        let Content { agents, workflow: Roles { planning, reviewing, revising, building, .. }, packs, .. } =
            &self.content;
        let names_nobody = planning.is_none() && reviewing.agents.is_none() && revising.is_none() && building.is_none();
        names_nobody && agents.is_empty() && packs.is_empty() && !self.warnings.is_empty()
    }

    pub(super) fn mistake(&self, path: &str, cause: &str, hint: &str) -> anyhow::Error {
        if self.name.is_empty() || path.is_empty() {
            return usage(cause, hint);
        }
        usage(format!("{}:{}: {cause}", self.name, yaml::line_of(&self.text, path)), hint)
    }

    /// Everything that the file can cause to run or be sent, for a person to read before trusting it.
    pub fn powers(&self) -> Vec<String> {
        let mut powers = Vec::new();
        for (name, agent) in &self.content.agents {
            if let Some(command) = &agent.command {
                powers.push(format!("{name} runs: {command} {}", shell_words::join(&agent.args)));
            } else {
                let server = agent.base_url.as_deref().unwrap_or("the default endpoint or CLI");
                let key_variable = agent.api_key_env.as_deref().unwrap_or("OPENAI_API_KEY");
                powers.push(format!("{name}: {server} with ${key_variable}"));
            }
        }
        for roles in self.content.packs.values().chain([&self.content.workflow]) {
            let Some(building) = &roles.building else { continue };
            for check in &building.checks {
                powers.push(format!("a check runs: {check}"));
            }
        }
        powers
    }
}
