//! Times the release binary as users call it. Every figure is a ratio to something else timed in the same run.
//!
//! `cargo bench` runs every group, and `cargo bench -- review scale` those named. `PLANX_SEED` changes the inputs.

mod commands;
mod inputs;
mod machine;
mod report;
mod review;
mod scale;
mod servers;

use inputs::Inputs;

type Group = fn(&mut Inputs);

const GROUPS: [(&str, Group); 8] = [
    ("loop", commands::the_loop),
    ("commands", commands::the_rest),
    ("limits", commands::limits),
    ("review", review::frames),
    ("servers", servers::requests),
    ("plans", scale::many_plans),
    ("history", scale::long_history),
    ("repository", scale::large_repository),
];

fn main() {
    let named: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let seed = std::env::var("PLANX_SEED").map_or(1, |seed| seed.parse().expect("PLANX_SEED is a number"));
    println!("Seed {seed}. G is one `git log -1`, timed between the runs that it is compared with.");
    for (name, group) in GROUPS.iter().filter(|(name, _)| named.is_empty() || named.iter().any(|n| n == name)) {
        println!("\n{name}\n\n| Work | ms | Ratio | Target | |\n|---|---:|---:|---:|---|");
        group(&mut Inputs::new(seed));
    }
}
