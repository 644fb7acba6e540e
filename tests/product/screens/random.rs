//! Any keys in any order, at any size, end in no panic and a sound repository.

use super::*;

/// No backspace: typed while the editor has the terminal, it would cut an earlier key's escape sequence in half.
const KEYS: &str = "up down down down left right pgup pgdn ctrl+d ctrl+u g G [ ] tab shift+tab j J h d b | o / . , v \
                    space space f x l n r R D e E u a s ? enter enter enter enter esc esc esc ctrl+h alt+enter 1 3 é 確";
const SIZES: [(u16, u16); 6] = [(10, 3), (12, 6), (24, 8), (60, 15), (100, 35), (200, 50)];

fn try_seed(seed: u64) {
    let (first, second) = (include_str!("../../../fixtures/demo/v1.md"), include_str!("../../../fixtures/demo/v2.md"));
    let odd = format!("{second}\n確認する\te\u{301} \x1b[1m {}\n", "long ".repeat(90));
    let sandbox = with_versions(&[first, "x\n", second, &odd]).with_env("EDITOR", "edit");
    sandbox.stub("edit", "sed 2,9d \"$1\" > \"$1.new\"; cp \"$1.new\" \"$1\"");
    sandbox.planx(&["comment", "clock", "v1", "--lines", "13-23", "-m", "Carried"]).ok();
    let (mut random, keys) = (fastrand::Rng::with_seed(seed), KEYS.split_whitespace().collect::<Vec<_>>());
    for size in SIZES.repeat(2) {
        // Shown only on failure.
        print!("\nseed {seed} at {size:?}:");
        let args = if random.u8(..4) == 0 { &[][..] } else { &["clock"] };
        let mut terminal = Terminal::start(&sandbox, "planx", args, size);
        terminal.until("the first frame", |terminal| !terminal.text().trim().is_empty());
        let mut is_running = true;
        for _ in 0..120 {
            // Waiting for an answer gives most keys a frame of their own.
            if random.u8(..10) == 0 {
                terminal.mouse(random.choice([0, 32, 64, 65]).unwrap(), (random.u16(..size.0), random.u16(..size.1)));
            }
            let key = keys[random.usize(..keys.len())];
            print!(" {key}");
            is_running = terminal.press(key).answers();
            if !is_running {
                break;
            }
        }
        while is_running {
            is_running = terminal.press("esc esc q").answers();
        }
        let (code, raw) = (terminal.exit_code(), String::from_utf8_lossy(&terminal.raw));
        let panic = raw.find("panicked").map(|at| &raw[at..]);
        assert!(code == 0 && panic.is_none(), "{panic:?}\n{}", terminal.text());
    }
    sandbox.git(&["fsck", "--strict"]);
}

/// `PLANX_TEST_SEEDS=100` tries more.
#[test]
fn random_keys_never_panic() {
    (0..std::env::var("PLANX_TEST_SEEDS").map_or(2, |seeds| seeds.parse().unwrap())).for_each(try_seed);
}
