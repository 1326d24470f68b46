use std::time::Duration;

const FIRST: Duration = Duration::from_secs(1);
const LONGEST: Duration = Duration::from_secs(60);

/// Waits that double, with jitter so that an office's computers do not all return at once.
#[derive(Default)]
pub(crate) struct Backoff {
    last_ceiling: Duration,
}

impl Backoff {
    pub fn next_wait(&mut self) -> Duration {
        self.last_ceiling = (self.last_ceiling * 2).clamp(FIRST, LONGEST);
        self.last_ceiling.mul_f64(0.5 + fastrand::f64() / 2.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_double_up_to_the_cap_and_vary() {
        fastrand::seed(1);
        let mut backoff = Backoff::default();
        let waits: Vec<_> = (0..200).map(|_| backoff.next_wait()).collect();
        for (wait, ceiling) in waits.iter().zip([1, 2, 4, 8, 16, 32].into_iter().chain([60; 194])) {
            let ceiling = Duration::from_secs(ceiling);
            assert!((ceiling / 2..=ceiling).contains(wait), "{wait:?} for {ceiling:?}");
        }
        assert_ne!(waits[100], waits[101]);
    }
}
