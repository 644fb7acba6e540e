use super::*;
use planx::plan::{Pin, PinKind};
use std::io::{BufRead, BufReader, Write};

pub fn pinned(s: &Sandbox) -> Value {
    fields(&s.data("context ls p"), &["kind", "name"])
}

/// Answers one request with each page in turn.
pub fn serve(pages: &'static [(&str, &str)]) -> String {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/guide", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for ((status, body), stream) in pages.iter().zip(listener.incoming().flatten()) {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            let head = format!("HTTP/1.1 {status}\r\ncontent-type: text/html\r\nconnection: close");
            write!(&stream, "{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len()).unwrap();
        }
    });
    url
}

#[test]
fn every_kind_of_pin_reaches_the_briefs_and_makes_no_version() {
    let (s, url) = (project(), serve(&[("200 OK", "<p>Clocks <b>drift</b>.</p>")]));
    s.ok("approve p v1");
    s.shell("mkdir -p docs/deep; echo a > docs/a.md; echo b > docs/deep/b.md; echo c > docs/c.txt");
    s.cd("src").ok("context add p ../notes.txt .");
    s.ok(&format!("context add p 'docs/**/*.md' {url}"));
    s.ok("context add p --tree docs --note 'Keep the API' --name rule");
    s.shell("echo 'two tests fail' | planx context add p --name failures");
    let files = ["docs/a.md", "docs/deep/b.md", "notes.txt", "src/clock.rs"].map(|name| ["file", name]);
    let others = [["tree", "docs"], ["note", "rule"], ["text", "failures"], ["url", &url]];
    assert_eq!(pinned(&s), json!([files, others].concat()));
    assert_eq!(s.data("status p")["state"], "approved");
    s.ok("approve p v1");
    for brief in ["revise p v1", "execute p v1 --no-mark"].map(|line| s.ok(line)) {
        has(&brief, &["- docs/deep/b.md", "docs/c.txt", "Keep the API", "two tests fail", "Clocks drift."]);
    }
    let status = s.data("status p");
    assert_eq!((&status["version"], &status["state"]), (&json!(1), &json!("approved")));
    assert_eq!(s.capture(&format!("{PLAN}\nMore.\n"), &["--plan-id", "p"])["version"], 2);
    assert_eq!(pinned(&s), json!([files, others].concat()));
    s.ok("mv p q");
    assert_eq!(fields(&s.data("context ls q"), &["kind", "name"]), json!([files, others].concat()));
}

#[test]
fn pinning_everything_skips_ignored_and_binary_files_and_shows_the_size_first() {
    let s = project();
    for name in [".env", ".venv/lib.py", "private/key"] {
        s.write(name, "hidden\n");
    }
    s.write(".planxignore", "private/\n.*ignore\n");
    s.write("logo.png", b"\x89PNG\0\0");
    let said = s.ok("context add p .");
    assert_eq!(pinned(&s), json!([["file", "README.md"], ["file", "notes.txt"], ["file", "src/clock.rs"]]));
    let bytes = CLOCK.len() + 17;
    has(said.lines().next().unwrap(), &[&format!("{bytes} B"), &format!("{} tokens", bytes.div_ceil(4))]);
    has(&said, &["logo.png"]);
    s.write("../outside.txt", "outside\n");
    std::os::unix::fs::symlink("../outside.txt", s.dir.join("link")).unwrap();
    for refused in [".env", "private/key", "logo.png", "../outside.txt", "link", ".git/config", "missing"] {
        s.line(&format!("context add p {refused}")).fails(2);
    }
    s.ok("context add p --tree");
    lacks(&s.ok("revise p v1"), &[".env", ".venv", "private"]);
}

#[test]
fn pins_are_updated_removed_and_cleared() {
    let (s, url) = (project(), serve(&[("200 OK", "old page"), ("200 OK", "new page"), ("404 Not Found", "no")]));
    s.ok(&format!("context add p src notes.txt README.md {url}"));
    s.shell("echo new > src/new.rs; echo three >> notes.txt; rm README.md");
    let changes = || fields(&s.data("context ls p"), &["name", "change"]);
    assert_eq!(
        changes(),
        json!([["README.md", "deleted"], ["notes.txt", "changed"], ["src/clock.rs", null], [url, null]])
    );
    s.ok("context update p");
    assert_eq!(changes(), json!([["notes.txt", null], ["src/clock.rs", null], ["src/new.rs", null], [url, null]]));
    s.ok("context rm p src/new.rs");
    has(&s.ok("context update p"), &["404"]);
    has(&s.ok("revise p v1"), &["new page"]);
    s.ok("context rm p 1");
    assert_eq!(pinned(&s), json!([["file", "src/clock.rs"], ["url", url]]));
    s.line("context rm p notes.txt").fails(2);
    s.ok("context clear p");
    assert_eq!(pinned(&s), json!([]));
}

#[test]
fn private_text_replaces_shared_text_of_its_name() {
    let s = project();
    s.shell("echo first | planx context add p --name log --share; echo second | planx context add p --name log");
    assert_eq!(fields(&s.data("context ls p"), &["text", "shared"]), json!([["second\n", false]]));
}

#[test]
fn a_run_is_given_context_and_tells_of_a_changed_pin() {
    let s = project();
    s.ok("context add p notes.txt --note 'Keep the API'");
    s.write("notes.txt", "changed\n");
    s.scripted("builder", "printf '# New plan\\n\\nDo it.\\n'");
    s.scripted("judge", r#"echo '{"verdict": "approve", "summary": "Good", "findings": []}'"#);
    let agents = "agents: {builder: {command: builder}, judge: {command: judge}}\n";
    s.write("team.yaml", format!("{agents}workflow: {{planning: builder, reviewing: {{agents: [judge]}}}}\n"));
    let ran = s.line("run 'Plan it' --name q --config team.yaml --context README.md --context p");
    has(ran.err.split("Round 1").next().unwrap(), &["notes.txt", "changed"]);
    ran.ok();
    for agent in ["builder", "judge"] {
        has(&s.asked(agent, 1), &["- README.md", "- notes.txt", "Keep the API"]);
    }
    assert_eq!(s.data("context ls q").as_array().unwrap().len(), 3);
}

#[test]
fn merging_ignores_order_and_repetition() {
    for seed in 0..500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut pin = || {
            let kind = random.choice([PinKind::File, PinKind::Note]).unwrap();
            let pin = Pin::of(kind, random.char('a'..='c'), &[random.u8(b'x'..=b'z')]);
            Pin { counter: random.u64(0..3), removed: random.bool(), ..pin }
        };
        let pins: Vec<Pin> = (0..seed % 20).map(|_| pin()).collect();
        let (merged, mut repeated) = (Pin::merge(pins.clone()), [&pins[..], &pins[pins.len() / 2..]].concat());
        random.shuffle(&mut repeated);
        let (left, right) = repeated.split_at(random.usize(..=repeated.len()));
        assert_eq!(Pin::merge(repeated.clone()), merged, "seed {seed}");
        assert_eq!(Pin::merge([Pin::merge(right.to_vec()), Pin::merge(left.to_vec())].concat()), merged, "seed {seed}");
        for pin in &pins {
            let kept: Vec<_> = merged.iter().filter(|kept| (kept.kind, &kept.name) == (pin.kind, &pin.name)).collect();
            assert!(kept.len() == 1 && kept[0].counter >= pin.counter, "seed {seed}");
        }
    }
}

#[test]
fn an_ignore_list_that_cannot_be_read_pins_nothing() {
    let s = project();
    s.write("src/secret.txt", "key");
    let utf16: Vec<u8> = "\u{feff}secret.txt\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [&utf16[..], b"other\rsecret.txt\r", b"caf\xe9\nsecret.txt\n"] {
        s.write("src/.planxignore", saved);
        has(&s.line("context add p src").fails(1), &["src/.planxignore", "UTF-8"]);
    }
    s.write("src/.planxignore", "\u{feff}secret.txt\r\n");
    s.ok("context add p src");
    lacks(&s.ok("context ls p"), &["secret.txt"]);
}

#[test]
fn an_update_names_the_pins_that_it_drops() {
    let s = project();
    s.ok("context add p src/clock.rs README.md");
    s.git(&["mv", "src/clock.rs", "src/time.rs"]);
    has(&s.ok("context update p"), &["src/clock.rs", "no longer pinned"]);
}
