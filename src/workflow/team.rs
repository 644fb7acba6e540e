//! Giving each role an agent, from a workflow file, a pack, and what is installed.

use super::file::{AgentEntry, FailurePolicy, Reviewing, Role, RoleFields, Roles};
use super::{Rules, WorkflowFile};
use crate::agent::Vendor;
use crate::agent::headless::{Agent, Backend, Endpoint, Limits};
use crate::problem::{Fault, usage};
use anyhow::Result;
use std::time::Duration;

/// An agent in a role, with what the user added to its prompt.
#[derive(Debug, Clone)]
pub struct Member {
    pub agent: Agent,
    pub focus: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Team {
    pub planner: Member,
    pub reviewers: Vec<Member>,
    pub reviser: Member,
    pub builder: Agent,
    pub build_reviewer: Option<Member>,
    pub checks: Vec<String>,
    pub rules: Rules,
    policy: FailurePolicy,
}

impl Team {
    pub fn agents_mut(&mut self) -> impl Iterator<Item = &mut Agent> {
        let members = [&mut self.planner, &mut self.reviser]
            .into_iter()
            .chain(&mut self.reviewers)
            .chain(&mut self.build_reviewer);
        members.map(|member| &mut member.agent).chain([&mut self.builder])
    }

    pub fn limits(&self) -> Limits {
        let seconds = |n: u32| Duration::from_secs(n.into());
        Limits { idle: seconds(self.policy.idle_timeout_secs), total: seconds(self.policy.total_timeout_secs) }
    }

    /// How long to wait before the retry with this number, from 0. None if there is to be no such retry.
    pub fn backoff(&self, retry: u32, is_rate_limit: bool) -> Option<Duration> {
        let seconds = self.policy.backoff_secs * if is_rate_limit { 2f64.powi(retry.min(6) as i32) } else { 1.0 };
        (retry < self.policy.max_retries).then(|| Duration::try_from_secs_f64(seconds).unwrap_or_default())
    }

    pub fn describe(&self) -> String {
        let name = |agent: &Agent| {
            agent.model.as_ref().map_or(agent.name.clone(), |model| format!("{} ({model})", agent.name))
        };
        let reviewers: Vec<_> = self.reviewers.iter().map(|reviewer| name(&reviewer.agent)).collect();
        let [planner, reviser, builder] = [&self.planner.agent, &self.reviser.agent, &self.builder].map(name);
        format!("plans: {planner}; reviews: {}; revises: {reviser}; builds: {builder}", reviewers.join(", "))
    }
}

fn alone(name: &str) -> Roles {
    let reviewing = Reviewing { agents: Some(vec![Role::of(name)]), ..Reviewing::default() };
    Roles { planning: Some(Role::of(name)), reviewing, revising: Some(Role::of(name)), ..Roles::default() }
}

impl WorkflowFile {
    /// `default`, the file's own packs, and one for each vendor alone.
    pub fn packs(&self) -> Vec<String> {
        let vendors = Vendor::ALL.map(Vendor::name).into_iter().filter(|name| !self.content.packs.contains_key(*name));
        let own = self.content.packs.keys().map(String::as_str).filter(|name| *name != "default");
        ["default"].into_iter().chain(own).chain(vendors).map(String::from).collect()
    }

    pub fn has_pack(&self, name: &str) -> bool {
        self.content.packs.contains_key(name)
    }

    fn backend(&self, name: &str, entry: &AgentEntry, model: Option<&String>) -> Result<Backend> {
        let AgentEntry { command, args, base_url, api_key_env, temperature, max_tokens, .. } = entry.clone();
        let mistake = |cause: &str, hint: &str| {
            self.mistake(&format!("agents.{name}"), &format!("the agent `{name}` {cause}"), hint)
        };
        let is_endpoint = base_url.is_some() || api_key_env.is_some() || temperature.is_some() || max_tokens.is_some();
        let named = Vendor::parse(name);
        let command = command.or(named.filter(|_| !is_endpoint).map(|vendor| vendor.name().into()));
        // Arguments with no command to take them are the mistake reported below.
        let Some(command) = command.or((!args.is_empty()).then(String::new)) else {
            model.ok_or_else(|| {
                mistake("has neither a command nor a model", "give it `command`, or `model` and `base_url`")
            })?;
            return Ok(Backend::Endpoint(Endpoint { base_url, api_key_env, temperature, max_tokens }));
        };
        if is_endpoint || command.trim().is_empty() {
            return Err(mistake(
                "needs either a command or an endpoint's settings",
                "base_url, api_key_env, temperature and max_tokens go with no command",
            ));
        }
        // A wrapper script under a vendor's name, with that vendor's stream asked for, speaks its dialect.
        let wrapped =
            named.filter(|_| Vendor::ALL.iter().any(|vendor| args.iter().any(|arg| arg == vendor.stream_argument())));
        let (vendor, argv) = (Vendor::of_program(&command).or(wrapped), [vec![command], args].concat());
        Ok(vendor.map_or(Backend::Command(argv.clone()), |vendor| Backend::Cli(vendor, argv)))
    }

    /// `path` is where the role is written in the file, for the line of a mistake.
    fn member(&self, role: &RoleFields, path: &str) -> Result<Member> {
        let unlisted = Vendor::parse(&role.agent).map(|_| AgentEntry::default());
        let listed =
            self.content.agents.iter().find(|(name, _)| name.eq_ignore_ascii_case(&role.agent)).map(|(_, entry)| entry);
        let entry = self.content.agents.get(&role.agent).or(listed).or(unlisted.as_ref()).ok_or_else(|| {
            let hint = "use claude, codex, gemini, or a name under `agents:` in workflow.yaml";
            self.mistake(
                &if path.is_empty() { String::new() } else { format!("{path}.agent") },
                &format!("there is no agent `{}`", role.agent),
                hint,
            )
        })?;
        let (name, model) = (role.id.clone().unwrap_or(role.agent.clone()), role.model.clone().or(entry.model.clone()));
        let backend = self.backend(&role.agent, entry, model.as_ref())?;
        Ok(Member {
            agent: Agent { name: crate::text::one_line(&name, 60), backend, model },
            focus: role.prompt.clone(),
        })
    }

    /// Roles that the file leaves open go to its own agents if it has any, else to the vendors in `installed`.
    pub fn team(&self, pack: Option<&str>, builder: Option<&str>, installed: &[Vendor]) -> Result<Team> {
        let pack = pack.filter(|name| *name != "default" || self.has_pack(name));
        let chosen = match pack {
            Some(name) => self.content.packs.get(name).cloned().or(Vendor::parse(name).map(|_| alone(name))),
            None => Some(Roles::default()),
        };
        let chosen = chosen
            .ok_or_else(|| usage(format!("there is no pack `{}`", pack.unwrap_or("")), "`planx models` lists them"))?;
        let layers = [(format!("packs.{}", pack.unwrap_or("")), &chosen), ("workflow".into(), &self.content.workflow)];
        macro_rules! first {
            ($($field:ident).+) => { layers.iter().find_map(|(at, roles)| Some((at, roles.$($field).+.as_ref()?))) };
        }
        let mut free: Vec<&str> = self.content.agents.keys().map(String::as_str).collect();
        if free.is_empty() {
            let two = installed.iter().take(2).map(|vendor| vendor.name());
            free.extend(two.chain(builder.filter(|_| installed.is_empty())));
        }
        let usual = |wanted: &str| match free.iter().find(|name| **name == wanted).or(free.first()) {
            Some(name) => self.member(&Role::of(name).0, ""),
            None => Err(Fault::MissingProgram.because(
                "no agent is installed",
                "install Claude Code, Codex or Gemini CLI, or name a command or an endpoint in workflow.yaml",
            )),
        };
        let planner = first!(planning).map_or_else(
            || usual(Vendor::USUAL_PLANNER.name()),
            |(at, role)| self.member(&role.0, &format!("{at}.planning")),
        )?;
        let reviser = match first!(revising) {
            Some((at, role)) => self.member(&role.0, &format!("{at}.revising"))?,
            None if first!(planning).is_some() => planner.clone(),
            None => usual(Vendor::USUAL_REVISER.name())?,
        };
        let reviewers = match first!(reviewing.agents) {
            Some((at, roles)) => self.reviewers(roles, &format!("{at}.reviewing.agents"))?,
            None if free.is_empty() => vec![planner.clone()],
            None => free.iter().map(|name| usual(name)).collect::<Result<_>>()?,
        };
        let (at, building) =
            first!(building).map(|(at, building)| (format!("{at}.building"), building.clone())).unwrap_or_default();
        let builder = match (builder, &building.agent) {
            (Some(name), _) => self.member(&Role::of(name).0, "")?.agent,
            (_, Some(name)) => {
                self.member(&RoleFields { model: building.model.clone(), ..Role::of(name).0 }, &at)?.agent
            }
            _ => Agent { model: building.model.clone().or(reviser.agent.model.clone()), ..reviser.agent.clone() },
        };
        let rules = Rules {
            aggregation: first!(reviewing.aggregation).map(|(_, rule)| *rule).unwrap_or_default(),
            sequential: first!(reviewing.sequential).is_some_and(|(_, sequential)| *sequential),
            max_rounds: first!(max_iterations).map_or(3, |(_, n)| n.get()),
        };
        let build_reviewer =
            building.reviewer.map(|role| self.member(&role.0, &format!("{at}.reviewer"))).transpose()?;
        let policy =
            first!(failure_policy).map(|(_, policy)| *policy).or(self.content.failure_policy).unwrap_or_default();
        Ok(Team { planner, reviewers, reviser, builder, build_reviewer, checks: building.checks, rules, policy })
    }

    fn reviewers(&self, roles: &[Role], path: &str) -> Result<Vec<Member>> {
        let mut reviewers: Vec<Member> = Vec::new();
        for (n, role) in roles.iter().enumerate() {
            let (path, reviewer) = (format!("{path}.{n}"), self.member(&role.0, &format!("{path}.{n}"))?);
            if reviewers.iter().any(|other| other.agent.name == reviewer.agent.name) {
                return Err(self.mistake(
                    &path,
                    &format!("two reviewers are called `{}`", reviewer.agent.name),
                    "write one as {agent: NAME, id: OTHER}",
                ));
            }
            reviewers.push(reviewer);
        }
        if reviewers.is_empty() {
            Err(self.mistake(path, "there are no reviewers", "name at least one"))
        } else {
            Ok(reviewers)
        }
    }
}
