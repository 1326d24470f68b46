//! Times several programs on one job, in turns, so that all meet the same state of the machine.

use std::time::Duration;

use anyhow::Result;

const MIN_ROUNDS: usize = 5;
const MAX_ROUNDS: usize = 300;
/// After its minimum of rounds, a contender stops once it has taken this long in all.
const TIME_BUDGET: Duration = Duration::from_secs(2);

/// Does the job once, checks the answer and returns the time. It is given the round's number.
type Attempt<'a> = Box<dyn FnMut(usize) -> Result<Duration> + 'a>;

pub struct Race<'a> {
    contenders: Vec<(&'static str, Attempt<'a>)>,
    max_rounds: usize,
}

/// A contender's median, or why it has none.
pub type Standing = (&'static str, Result<Duration>);

impl<'a> Race<'a> {
    pub fn new() -> Self {
        Self::with_rounds(MAX_ROUNDS)
    }

    pub fn with_rounds(max_rounds: usize) -> Self {
        Self { contenders: Vec::new(), max_rounds }
    }

    pub fn add(&mut self, name: &'static str, attempt: impl FnMut(usize) -> Result<Duration> + 'a) {
        self.contenders.push((name, Box::new(attempt)));
    }

    /// Round 0 warms caches and is not counted.
    pub fn run(mut self) -> Vec<Standing> {
        let mut samples: Vec<Result<Vec<Duration>>> =
            self.contenders.iter_mut().map(|(_, attempt)| attempt(0).map(|_| Vec::new())).collect();
        for round in 1..=self.max_rounds {
            // The order changes, so that nobody always runs in the wake of the same other.
            let mut order: Vec<usize> = (0..samples.len()).collect();
            fastrand::Rng::with_seed(round as u64).shuffle(&mut order);
            for index in order {
                let Ok(times) = &mut samples[index] else { continue };
                if times.len() < MIN_ROUNDS || times.iter().sum::<Duration>() < TIME_BUDGET {
                    match (self.contenders[index].1)(round) {
                        Ok(time) => times.push(time),
                        Err(error) => samples[index] = Err(error),
                    }
                }
            }
        }
        let names = self.contenders.iter().map(|(name, _)| *name);
        names.zip(samples.into_iter().map(|times| times.map(median))).collect()
    }
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}
