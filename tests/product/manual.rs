//! The man pages and the commands shown in the docs agree with the real command line.

use std::{fs, path::Path};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn the_man_pages_are_current() {
    let pages = planx::cli::man_pages().unwrap();
    for (name, page) in &pages {
        assert!(
            fs::read(root().join("man").join(name)).is_ok_and(|stored| stored == *page),
            "run `cargo run -- man man` for {name}"
        );
    }
    assert_eq!(fs::read_dir(root().join("man")).unwrap().count(), pages.len(), "man/ has a page for no command");
}

/// Each `planx …` in a code span or a shell block.
fn commands_in(markdown: &str) -> Vec<String> {
    use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
    let (mut found, mut in_shell) = (Vec::new(), false);
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => in_shell = &*language == "sh",
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => in_shell = true,
            Event::End(TagEnd::CodeBlock) => in_shell = false,
            Event::Code(code) => found.push(code.to_string()),
            Event::Text(text) if in_shell => found.extend(text.lines().map(|line| line.trim().to_owned())),
            _ => {}
        }
    }
    found.retain(|line| line.starts_with("planx "));
    found
}

#[test]
fn every_command_in_the_docs_and_the_skill_parses() {
    use clap::error::ErrorKind::{DisplayHelp, DisplayVersion, MissingRequiredArgument, MissingSubcommand};
    let docs = fs::read_dir(root().join("docs")).into_iter().flatten().map(|entry| entry.unwrap().path());
    let files = docs.chain(["README.md", "skills/planx/SKILL.md"].map(|name| root().join(name)));
    let mut checked = 0;
    for file in files.filter(|file| file.extension().is_some_and(|kind| kind == "md") && file.exists()) {
        for line in commands_in(&fs::read_to_string(&file).unwrap()) {
            let words =
                shell_words::split(&line).unwrap().into_iter().take_while(|word| !["|", ">", "&&"].contains(&&**word));
            let words: Vec<String> = words.collect();
            let first = words.get(1).map_or("ID", String::as_str);
            let is_placeholder = first.starts_with('<') || first.contains('-') || first == "ID";
            assert!(is_placeholder || planx::cli::definition().find_subcommand(first).is_some(), "{file:?}: {line}");
            let kind = planx::cli::parse(words.iter().map(Into::into).collect()).err().map(|error| error.kind());
            // A command may be named without its arguments.
            let is_mention = words.len() <= 3 && matches!(kind, Some(MissingRequiredArgument | MissingSubcommand));
            assert!(
                is_mention || matches!(kind, None | Some(DisplayHelp | DisplayVersion)),
                "{file:?}: {line}: {kind:?}"
            );
            checked += 1;
        }
    }
    assert!(checked >= 5);
}
