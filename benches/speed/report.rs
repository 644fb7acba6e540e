//! Sampling, and the rows of the table.

use std::time::{Duration, Instant};

pub fn timed(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64() * 1000.0
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// The medians of two measures, taken in turn so that a busy machine slows both alike. The first pair warms caches.
pub fn compare(mut work: impl FnMut() -> f64, mut unit: impl FnMut() -> f64) -> (f64, f64) {
    _ = (work(), unit());
    let (started, mut pairs) = (Instant::now(), Vec::new());
    while pairs.len() < 3 || (pairs.len() < 41 && started.elapsed() < Duration::from_secs(1)) {
        pairs.push((work(), unit()));
    }
    let (works, units) = pairs.into_iter().unzip();
    (median(works), median(units))
}

fn verdict(value: f64, target: Option<f64>) -> &'static str {
    target.map_or("", |target| if value <= target { "met" } else { "MISSED" })
}

pub fn row(name: &str, (work, unit): (f64, f64), unit_name: &str, target: Option<f64>) {
    let shown = target.map_or(String::new(), |target| format!("{target} {unit_name}"));
    println!("| {name} | {work:.1} | {:.2} {unit_name} | {shown} | {} |", work / unit, verdict(work / unit, target));
}

/// The target is to take less than the peer, where that was measured.
pub fn memory_row(name: &str, megabytes: f64, peer: Option<f64>) {
    let share = peer.map_or(String::new(), |peer| format!(", {:.2} tuicr", megabytes / peer));
    let target = if peer.is_some() { "1 tuicr" } else { "" };
    println!("| {name} | | {megabytes:.1} MB{share} | {target} | {} |", verdict(megabytes, peer));
}
