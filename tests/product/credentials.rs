//! What is, and is not, taken for a credential. The samples are made at run time, so that this file holds none.

use planx::document::credentials::find;

const LETTERS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
const CAPITALS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";
const HEX: &str = "0123456789abcdef";

fn random_text(random: &mut fastrand::Rng, alphabet: &str, length: usize) -> String {
    (0..length).map(|_| random.choice(alphabet.as_bytes()).map(|&byte| byte as char).unwrap()).collect()
}

#[test]
fn tokens_of_each_format_are_found_whole_in_prose_code_and_tables() {
    let formats = [
        ("AKIA", CAPITALS, 16),
        ("ghp_", LETTERS, 36),
        ("github_pat_", LETTERS, 82),
        ("glpat-", LETTERS, 20),
        ("sk-ant-api03-", LETTERS, 95),
        ("sk-proj-", LETTERS, 120),
        ("AIza", LETTERS, 35),
        ("xoxb-2718281828-", LETTERS, 24),
        ("sk_live_", LETTERS, 24),
        ("npm_", LETTERS, 36),
        ("pypi-Ag", LETTERS, 80),
        ("hf_", LETTERS, 34),
        ("dckr_pat_", LETTERS, 27),
        ("dop_v1_", HEX, 64),
        ("shpat_", HEX, 32),
        ("hvs.", LETTERS, 90),
        ("AGE-SECRET-KEY-1", CAPITALS, 58),
        ("eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhIn0.", LETTERS, 43),
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for (prefix, alphabet, length) in formats {
        for around in ["Use {}.", "`{}`", "| **{}** |", "KEY=\"{}\"\r\n", "鍵は{}です", "line\\n{}"] {
            let token = format!("{prefix}{}", random_text(&mut random, alphabet, length));
            let found = find(&around.replace("{}", &token));
            assert_eq!(found.iter().map(|found| &found.pieces[..]).collect::<Vec<_>>(), [[token]], "{around}");
        }
    }
}

#[test]
fn a_secret_with_no_prefix_is_found_by_the_words_before_it() {
    let mut random = fastrand::Rng::with_seed(1);
    let settings = [
        "AWS_SECRET_ACCESS_KEY={}",
        "\"client_secret\": \"{}\",",
        "**API key:** `{}`",
        "Authorization: Bearer {}",
        "postgres://app:{}@db.internal/app",
        "The password: {}.",
    ];
    for around in settings {
        let mut found = 0;
        for _ in 0..200 {
            let secret = random_text(&mut random, LETTERS, 40);
            found += find(&around.replace("{}", &secret)).iter().filter(|found| found.pieces == [&*secret]).count();
        }
        assert!(found >= 196, "{found} of 200 in {around}");
    }
}

#[test]
fn every_line_of_a_private_key_is_found_however_it_is_set() {
    let mut random = fastrand::Rng::with_seed(1);
    let lines = [64, 64, 64, 22].map(|length| random_text(&mut random, LETTERS, length));
    let [header, footer] = ["BEGIN", "END"].map(|word| format!("-----{word} RSA PRIVATE KEY-----"));
    for between in ["\n", "\r\n    ", "\n> ", "\\n"] {
        let found = find(&[header.clone(), lines.join(between), footer.clone()].join(between));
        assert_eq!(found.len(), 1);
        assert_eq!(found[0].pieces, lines, "{between:?}");
    }
    assert_eq!(find(&format!("The file starts with {header} and ends with {footer}.")), []);
}

#[test]
fn examples_names_and_hashes_are_not_credentials() {
    let harmless = [
        "AKIAIOSFODNN7EXAMPLE",
        "ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
        "task-4f9a1c7e2b8d4f9a1c7e2b8d4f9a1c7e2b8d",
        "OPENAI_API_KEY=your-api-key-goes-here-please",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "const token = generateOAuth2AccessToken(user);",
        "password: z.string().min(8),",
        "password = hashWithSha256(input)",
        "password: \"password123\"",
        "postgres://postgres:postgres@localhost:5432/app",
        "postgres://app:${DB_PASSWORD}@db/app",
        "Fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8.",
    ];
    for text in harmless {
        assert_eq!(find(text), [], "{text}");
    }
}

#[test]
fn a_credential_is_found_whole_with_markdown_escapes_or_a_dollar_sign() {
    let body = random_text(&mut fastrand::Rng::with_seed(1), LETTERS, 40);
    let cases = [
        (r"é a\_b \* ", format!(r"ghp\_{body}"), r"\_ c"),
        (r"API\_KEY=", body.clone(), ""),
        ("", format!(r"sk-ant-api03-{body}\_tail"), "."),
        ("postgres://app:", "Zq9$hunter2".into(), "@db/app"),
    ];
    for (before, secret, after) in cases {
        let text = format!("{before}{secret}{after}");
        let found: Vec<&str> = find(&text).into_iter().map(|found| &text[found.span]).collect();
        assert_eq!(found, [secret]);
    }
    assert_eq!(find("postgres://app:$DB_PW_2@db/app"), []);
}
