//! Reading an agent's command line by a table of its flags.
//!
//! A flag that is not in the table is left out: nothing says whether the next word is its value or a prompt, nor
//! whether it turns permissions off.

/// What follows a flag's name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Takes {
    Nothing,
    /// Nothing, `true` or `false`.
    Truth,
    One,
    Optional,
    /// Every word up to the next flag.
    Many,
}

/// A test of one value. A flag without a value is tested with the empty string.
type Test = fn(&str) -> bool;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Replayed,
    /// It picks the session, the prompt or the output, so it belongs to one launch alone.
    Dropped,
    /// It moves the agent's working directory, which a launch sets for itself.
    Directory,
    /// It names the session, for an agent that tells its commands no id.
    Session,
}

pub(super) struct Flag {
    /// Every spelling, with spaces between; a long one is first.
    names: &'static str,
    takes: Takes,
    pub role: Role,
    pub is_portable: Test,
    pub is_bypass: Test,
    /// Whether it picks a mode in which the agent cannot edit.
    is_read_only: Test,
}

pub(super) const fn kept(names: &'static str, takes: Takes) -> Flag {
    Flag { names, takes, role: Role::Replayed, is_portable: |_| false, is_bypass: |_| false, is_read_only: |_| false }
}

/// Flags that are never replayed, so one row may list several that take the same.
pub(super) const fn dropped(names: &'static str, takes: Takes) -> Flag {
    Flag { role: Role::Dropped, ..kept(names, takes) }
}

pub(super) const fn directory(names: &'static str) -> Flag {
    Flag { role: Role::Directory, ..kept(names, Takes::One) }
}

pub(super) const fn session(names: &'static str, takes: Takes) -> Flag {
    Flag { role: Role::Session, ..kept(names, takes) }
}

impl Flag {
    pub const fn portable_if(self, is_portable: Test) -> Flag {
        Flag { is_portable, ..self }
    }

    pub const fn bypass_if(self, is_bypass: Test) -> Flag {
        Flag { is_bypass, ..self }
    }

    pub const fn read_only_if(self, is_read_only: Test) -> Flag {
        Flag { is_read_only, ..self }
    }

    pub const fn bypass(self) -> Flag {
        self.bypass_if(|_| true)
    }
}

/// A model's or a level's name. Paths, URLs and cloud resource names, which hold an account, are not.
pub(super) fn is_name(value: &str) -> bool {
    value.len() <= 100
        && value.starts_with(|c: char| c.is_ascii_alphanumeric())
        && value.matches('/').count() <= 1
        && value.matches(':').count() <= 1
        && !value.contains(":/")
        && value.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:/@[]".contains(c))
}

pub(super) fn is_uuid(id: &str) -> bool {
    id.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && id.chars().all(|c| c == '-' || c.is_ascii_hexdigit())
}

/// Relative directories, perhaps with commas between. Words with spaces may be a prompt that the flag swallowed.
pub(super) fn is_relative(value: &str) -> bool {
    value.split(',').all(|path| {
        (1..=200).contains(&path.len())
            && !path.starts_with(['/', '-'])
            && path.chars().all(|c| c.is_alphanumeric() || "-_./@+".contains(c))
    })
}

/// Whether a list of pre-approved tools has one of `shells` with no limit on the command.
pub(super) fn allows_any_command(tools: &str, shells: &[&str]) -> bool {
    tools.split([',', ' ']).map(|tool| tool.trim_end_matches(['(', ':', '*', ')'])).any(|tool| shells.contains(&tool))
        || tools.split(',').any(|tool| tool.trim() == "*")
}

/// One use of a flag.
pub(super) struct Given<'a> {
    pub flag: &'static Flag,
    name: &'a str,
    pub values: Vec<&'a str>,
    /// The value was in the same word as the name.
    joined: bool,
}

impl Given<'_> {
    pub fn is(&self, name: &str) -> bool {
        self.name == name
    }

    pub fn is_read_only(&self) -> bool {
        self.values.iter().copied().any(self.flag.is_read_only)
    }

    pub fn is_bypass(&self) -> bool {
        if self.values.is_empty() {
            return (self.flag.is_bypass)("");
        }
        self.values.iter().copied().any(self.flag.is_bypass)
    }

    /// Whether `word`, which comes next on the line, is a value of this flag.
    fn takes_next(&self, word: &str, table: &'static [Flag]) -> bool {
        let has_no_value = self.values.is_empty();
        match self.flag.takes {
            Takes::Nothing => false,
            Takes::Truth => has_no_value && is_truth(word),
            Takes::One => has_no_value && find(table, word).is_none(),
            Takes::Optional => has_no_value && !word.starts_with('-'),
            Takes::Many => !word.starts_with('-'),
        }
    }

    /// The words as they were given, except that a value which looks like a flag is joined to its name.
    pub fn words(&self) -> Vec<String> {
        if !self.joined && !self.values.iter().any(|value| value.starts_with('-')) {
            return [self.name].iter().chain(&self.values).map(|word| word.to_string()).collect();
        }
        let long = self.flag.names.split(' ').next().filter(|_| !self.name.starts_with("--"));
        self.values.iter().map(|value| format!("{}={value}", long.unwrap_or(self.name))).collect()
    }
}

#[derive(Default)]
pub(super) struct Parsed<'a> {
    pub flags: Vec<Given<'a>>,
    /// The first word that is no flag or value: a subcommand, or else the prompt.
    pub first_word: Option<&'a str>,
}

fn find(table: &'static [Flag], name: &str) -> Option<&'static Flag> {
    table.iter().find(|flag| flag.names.split(' ').any(|known| known == name))
}

/// The flag that one word opens: `--name`, `--name=value`, `-n`, `-n=value` or `-nvalue`.
fn open<'a>(table: &'static [Flag], word: &'a str) -> Option<Given<'a>> {
    let (name, value) = if word.starts_with("--") {
        word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)))
    } else {
        let (name, rest) = word.split_at_checked(2)?;
        (name, (!rest.is_empty()).then(|| rest.strip_prefix('=').unwrap_or(rest)))
    };
    let flag = find(table, name)?;
    let fits =
        value.is_none_or(|value| flag.takes != Takes::Nothing && (flag.takes != Takes::Truth || is_truth(value)));
    fits.then(|| Given { flag, name, values: value.into_iter().collect(), joined: value.is_some() })
}

fn is_truth(word: &str) -> bool {
    matches!(word, "true" | "false")
}

pub(super) fn parse<'a>(table: &'static [Flag], args: &'a [String]) -> Parsed<'a> {
    let mut parsed = Parsed::default();
    let mut words = args.iter().map(String::as_str).take_while(|word| *word != "--").peekable();
    while let Some(word) = words.next() {
        if !word.starts_with('-') {
            parsed.first_word.get_or_insert(word);
        }
        let Some(mut given) = open(table, word) else { continue };
        while !given.joined
            && let Some(value) = words.next_if(|word| given.takes_next(word, table))
        {
            given.values.push(value);
        }
        // Replayed without its value, a flag would take the next word of the new line.
        if !(given.values.is_empty() && matches!(given.flag.takes, Takes::One | Takes::Many)) {
            parsed.flags.push(given);
        }
    }
    parsed
}
