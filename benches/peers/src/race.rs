//! Interleaved timing, and the report.

use std::hint::black_box;
use std::time::{Duration, Instant};

/// How long an entry runs in one round.
const SLICE: Duration = Duration::from_millis(4);
/// A shared host slows a core for seconds at a time, and a race must outlast that.
const RACE: Duration = Duration::from_secs(8);
const FEWEST_ROUNDS: usize = 3;

/// A named piece of work that returns a count of what it found.
pub struct Entry<'a> {
    name: String,
    work: Box<dyn FnMut() -> (usize, Option<Duration>) + 'a>,
}

pub fn entry<'a>(name: impl ToString, mut work: impl FnMut() -> usize + 'a) -> Entry<'a> {
    Entry { name: name.to_string(), work: Box::new(move || (work(), None)) }
}

/// An entry of which only a part is raced. It returns how long that took, after its count.
pub fn self_timed<'a>(name: &str, mut work: impl FnMut() -> (usize, Duration) + 'a) -> Entry<'a> {
    let work = move || {
        let (count, spent) = work();
        (count, Some(spent))
    };
    Entry { name: name.to_string(), work: Box::new(work) }
}

/// Nanoseconds an item for each entry. Ours is first, and our other forms start with `widehit`.
pub struct Times(pub Vec<(String, f64)>);

impl Times {
    fn fastest_peer(&self) -> &(String, f64) {
        let peers = self.0[1..].iter().filter(|(name, _)| !name.starts_with("widehit"));
        peers.min_by(|a, b| a.1.total_cmp(&b.1)).expect("a race has a peer")
    }

    /// The times for a workload that is half this one and half `other`, which has the same entries.
    pub fn mean_with(mut self, other: Self) -> Self {
        self.0.iter_mut().zip(other.0).for_each(|((_, time), (_, it))| *time = time.midpoint(it));
        self
    }

    pub fn ratio(&self) -> f64 {
        self.fastest_peer().1 / self.0[0].1
    }
}

/// Checks that the counts agree within `slack`, then takes each entry's best round.
pub fn race(items: usize, slack: usize, mut entries: Vec<Entry>) -> Times {
    let (expected, _) = (entries[0].work)();
    for Entry { name, work } in &mut entries[1..] {
        let (found, _) = work();
        assert!(found.abs_diff(expected) <= slack, "{name} found {found}, and widehit {expected}");
    }
    let mut best = vec![f64::INFINITY; entries.len()];
    let began = Instant::now();
    for _ in (0..).take_while(|&round| round < FEWEST_ROUNDS || began.elapsed() < RACE) {
        for (entry, best) in entries.iter_mut().zip(&mut best) {
            let (start, mut calls, mut reported) = (Instant::now(), 0, None::<Duration>);
            while start.elapsed() < SLICE {
                let (_, spent) = black_box((entry.work)());
                (calls, reported) = (calls + 1, spent.map(|it| it + reported.unwrap_or_default()));
            }
            let spent: Duration = reported.unwrap_or_else(|| start.elapsed());
            *best = best.min(spent.as_nanos() as f64 / (calls * items) as f64);
        }
    }
    Times(entries.into_iter().map(|entry| entry.name).zip(best).collect())
}

#[derive(Default)]
pub struct Report {
    pub csv: bool,
    pub all: bool,
    pub prefix: String,
}

impl Report {
    pub fn header(&self) {
        if self.csv {
            println!("workload,ours_ns,peer,peer_ns,ratio");
        } else {
            println!(
                "{:<28} {:>13}  {:<27} {:>13} {:>7}",
                "workload", "ours, ns", "peer", "ns", "ratio"
            );
        }
    }

    pub fn row(&self, workload: &str, times: impl FnOnce() -> Times) {
        if !workload.starts_with(&self.prefix) {
            return;
        }
        let times = times();
        let (ours, (peer, theirs), ratio) = (times.0[0].1, times.fastest_peer(), times.ratio());
        if self.csv {
            println!("{workload},{ours:.3},{peer},{theirs:.3},{ratio:.2}");
            return;
        }
        println!("{workload:<28} {ours:>13.2}  {peer:<27} {theirs:>13.2} {ratio:>7.2}");
        for (name, time) in times.0[1..].iter().filter(|entry| self.all && entry.0 != *peer) {
            println!("{:<43} {name:<27} {time:>13.2}", "");
        }
    }

    /// A row that reads other people's files.
    pub fn row_with_data(&self, workload: &str, times: impl FnOnce() -> Times) {
        match crate::support::data::folder() {
            Some(_) => self.row(workload, times),
            None => eprintln!("{workload}: skipped, since WIDEHIT_DATA names no data folder"),
        }
    }

    /// A row that only `--all` or its own prefix asks for.
    pub fn extra(&self, workload: &str, times: impl FnOnce() -> Times) {
        if self.all || !self.prefix.is_empty() {
            self.row(workload, times);
        }
    }
}
