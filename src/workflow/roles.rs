//! Giving each role an agent, from a workflow file, a pack, and what is installed.

use super::file::{AgentEntry, Building, Reviewing, Role, RoleFields, Roles};
use super::{Member, Rules, Team, WorkflowFile};
use crate::agent::Vendor;
use crate::agent::headless::{Agent, Backend, Endpoint};
use crate::problem::{Fault, usage};
use crate::text::one_line;
use anyhow::Result;

const DEFAULT_ROUNDS: u32 = 3;

/// The two places in the file where a role or a rule can be set. The chosen pack wins over `workflow`.
struct Layers<'a> {
    pack_name: &'a str,
    pack: Roles,
    workflow: &'a Roles,
}

impl Layers<'_> {
    /// A setting, with the path in the file of the layer that it came from.
    fn find<T>(&self, setting: fn(&Roles) -> &Option<T>) -> Option<(String, &T)> {
        if let Some(value) = setting(&self.pack) {
            return Some((format!("packs.{}", self.pack_name), value));
        }
        setting(self.workflow).as_ref().map(|value| ("workflow".into(), value))
    }

    fn value<T: Copy>(&self, setting: fn(&Roles) -> &Option<T>) -> Option<T> {
        self.find(setting).map(|(_, value)| *value)
    }

    fn rules(&self) -> Rules {
        Rules {
            aggregation: self.value(|roles| &roles.reviewing.aggregation).unwrap_or_default(),
            sequential: self.value(|roles| &roles.reviewing.sequential).unwrap_or(false),
            max_rounds: self.value(|roles| &roles.max_iterations).map_or(DEFAULT_ROUNDS, |rounds| rounds.get()),
        }
    }
}

/// Whether the arguments ask for a vendor's stream of JSON events.
fn asks_for_stream(args: &[String]) -> bool {
    Vendor::ALL.iter().any(|vendor| args.iter().any(|arg| arg == vendor.stream_argument()))
}

/// The pack in which one agent plans, reviews and revises.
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
        let usual_command = if is_endpoint { None } else { named.map(|vendor| vendor.name().to_owned()) };
        let command = command.or(usual_command);
        if command.is_none() && args.is_empty() {
            if model.is_none() {
                return Err(mistake(
                    "has neither a command nor a model",
                    "give it `command`, or `model` and `base_url`",
                ));
            }
            return Ok(Backend::Endpoint(Endpoint { base_url, api_key_env, temperature, max_tokens }));
        }
        let command = command.unwrap_or_default();
        if is_endpoint || command.trim().is_empty() {
            return Err(mistake(
                "needs either a command or an endpoint's settings",
                "base_url, api_key_env, temperature and max_tokens go with no command",
            ));
        }
        // A wrapper script counts as the vendor whose name it is listed under, if it is asked for a stream.
        let wrapped = named.filter(|_| asks_for_stream(&args));
        let vendor = Vendor::of_program(&command).or(wrapped);
        let argv = [vec![command], args].concat();
        Ok(match vendor {
            Some(vendor) => Backend::Cli(vendor, argv),
            None => Backend::Command(argv),
        })
    }

    /// The file's entry for an agent, in any letter case. A vendor needs none, and gets an empty one.
    fn entry(&self, name: &str) -> Option<AgentEntry> {
        let agents = &self.content.agents;
        let in_any_case = agents.iter().find(|(listed, _)| listed.eq_ignore_ascii_case(name)).map(|(_, entry)| entry);
        match agents.get(name).or(in_any_case) {
            Some(entry) => Some(entry.clone()),
            None => Vendor::parse(name).map(|_| AgentEntry::default()),
        }
    }

    /// `path` is where the role is written in the file, for the line of a mistake. It is empty if the role is not there.
    fn member(&self, role: &RoleFields, path: &str) -> Result<Member> {
        let Some(entry) = self.entry(&role.agent) else {
            let path = if path.is_empty() { String::new() } else { format!("{path}.agent") };
            let vendors = Vendor::ALL.map(Vendor::name).join(", ");
            let hint = format!("use {vendors}, or a name under `agents:` in workflow.yaml");
            return Err(self.mistake(&path, &format!("there is no agent `{}`", role.agent), &hint));
        };
        let name = one_line(role.id.as_ref().unwrap_or(&role.agent), 60);
        let model = role.model.clone().or(entry.model.clone());
        let backend = self.backend(&role.agent, &entry, model.as_ref())?;
        Ok(Member { agent: Agent { name, backend, model }, focus: role.prompt.clone() })
    }

    fn member_named(&self, name: &str) -> Result<Member> {
        self.member(&Role::of(name).0, "")
    }

    fn layers<'a>(&'a self, pack: Option<&'a str>) -> Result<Layers<'a>> {
        let pack_name = pack.unwrap_or("default");
        let pack = match pack.and_then(|name| self.content.packs.get(name)) {
            Some(roles) => roles.clone(),
            None if pack_name == "default" => Roles::default(),
            None if Vendor::parse(pack_name).is_some() => alone(pack_name),
            None => return Err(usage(format!("there is no pack `{pack_name}`"), "`planx models` lists them")),
        };
        Ok(Layers { pack_name, pack, workflow: &self.content.workflow })
    }

    /// The agents that take the roles which the file leaves open.
    fn candidates<'a>(&'a self, builder: Option<&'a str>, installed: &[Vendor]) -> Vec<&'a str> {
        if !self.content.agents.is_empty() {
            return self.content.agents.keys().map(String::as_str).collect();
        }
        if installed.is_empty()
            && let Some(builder) = builder
        {
            return vec![builder];
        }
        installed.iter().take(2).map(|vendor| vendor.name()).collect()
    }

    /// The `preferred` vendor if it is a candidate, else the first candidate.
    fn default_member(&self, candidates: &[&str], preferred: Vendor) -> Result<Member> {
        if candidates.contains(&preferred.name()) {
            return self.member_named(preferred.name());
        }
        let Some(first) = candidates.first() else {
            let [others @ .., last] = Vendor::ALL.map(Vendor::title);
            let hint =
                format!("install {} or {last}, or name a command or an endpoint in workflow.yaml", others.join(", "));
            return Err(Fault::MissingProgram.because("no agent is installed", hint));
        };
        self.member_named(first)
    }

    /// Roles that the file leaves open go to its own agents if it has any, else to the vendors in `installed`.
    pub fn team(&self, pack: Option<&str>, builder: Option<&str>, installed: &[Vendor]) -> Result<Team> {
        let layers = self.layers(pack)?;
        let candidates = self.candidates(builder, installed);

        let planning = layers.find(|roles| &roles.planning);
        let planner = match &planning {
            Some((layer, role)) => self.member(&role.0, &format!("{layer}.planning"))?,
            None => self.default_member(&candidates, Vendor::USUAL_PLANNER)?,
        };
        let reviser = match layers.find(|roles| &roles.revising) {
            Some((layer, role)) => self.member(&role.0, &format!("{layer}.revising"))?,
            None if planning.is_some() => planner.clone(),
            None => self.default_member(&candidates, Vendor::USUAL_REVISER)?,
        };
        let reviewers = match layers.find(|roles| &roles.reviewing.agents) {
            Some((layer, roles)) => self.reviewers(roles, &format!("{layer}.reviewing.agents"))?,
            None if candidates.is_empty() => vec![planner.clone()],
            None => candidates.iter().map(|name| self.member_named(name)).collect::<Result<_>>()?,
        };

        let (path, building) = match layers.find(|roles| &roles.building) {
            Some((layer, building)) => (format!("{layer}.building"), building.clone()),
            None => Default::default(),
        };
        let builder = match builder {
            Some(name) => self.member_named(name)?.agent,
            None => self.builder(&building, &path, &reviser.agent)?,
        };
        let build_reviewer = match &building.reviewer {
            Some(role) => Some(self.member(&role.0, &format!("{path}.reviewer"))?),
            None => None,
        };

        let rules = layers.rules();
        let policy = layers.value(|roles| &roles.failure_policy).or(self.content.failure_policy).unwrap_or_default();
        Ok(Team { planner, reviewers, reviser, builder, build_reviewer, checks: building.checks, rules, policy })
    }

    /// The agent that `building` names, or else the reviser.
    fn builder(&self, building: &Building, path: &str, reviser: &Agent) -> Result<Agent> {
        let model = building.model.clone();
        match &building.agent {
            Some(name) => Ok(self.member(&RoleFields { model, ..Role::of(name).0 }, path)?.agent),
            None => Ok(Agent { model: model.or(reviser.model.clone()), ..reviser.clone() }),
        }
    }

    fn reviewers(&self, roles: &[Role], path: &str) -> Result<Vec<Member>> {
        if roles.is_empty() {
            return Err(self.mistake(path, "there are no reviewers", "name at least one"));
        }
        let mut reviewers: Vec<Member> = Vec::new();
        for (n, role) in roles.iter().enumerate() {
            let path = format!("{path}.{n}");
            let reviewer = self.member(&role.0, &path)?;
            if reviewers.iter().any(|other| other.agent.name == reviewer.agent.name) {
                let cause = format!("two reviewers are called `{}`", reviewer.agent.name);
                return Err(self.mistake(&path, &cause, "write one as {agent: NAME, id: OTHER}"));
            }
            reviewers.push(reviewer);
        }
        Ok(reviewers)
    }
}
