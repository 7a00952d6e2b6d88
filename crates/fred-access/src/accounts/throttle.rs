//! Slows the guessing of one name's password. Unknown names are slowed alike.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use super::AccountError;

const FREE_ATTEMPTS: u32 = 5;
const FIRST_WAIT: Duration = Duration::from_secs(15);
const LONGEST_WAIT: Duration = Duration::from_mins(15);
const FORGET_AFTER: Duration = Duration::from_hours(1);

#[derive(Default)]
pub(crate) struct Throttle(Mutex<HashMap<String, Attempts>>);

struct Attempts {
    count: u32,
    last: Instant,
}

impl Throttle {
    /// Counts the attempt as wrong at once, so that many at a time gain nothing.
    pub(super) fn attempt(&self, name: &str, now: Instant) -> Result<(), AccountError> {
        let mut names = self.names();
        if names.len() == names.capacity() {
            names.retain(|_, attempts| now - attempts.last < FORGET_AFTER);
            let room = names.len();
            names.reserve(room);
        }
        let attempts = names.entry(name.into()).or_insert(Attempts { count: 0, last: now });
        match attempts.wait().checked_sub(now - attempts.last) {
            Some(left) if !left.is_zero() => Err(AccountError::Throttled(left)),
            _ => {
                *attempts = Attempts { count: attempts.count + 1, last: now };
                Ok(())
            }
        }
    }

    pub(super) fn forgive(&self, name: &str) {
        self.names().remove(name);
    }

    fn names(&self) -> MutexGuard<'_, HashMap<String, Attempts>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Attempts {
    fn wait(&self) -> Duration {
        let doublings = self.count.checked_sub(FREE_ATTEMPTS);
        doublings.map_or(Duration::ZERO, |doublings| {
            LONGEST_WAIT.min(FIRST_WAIT * (1 << doublings.min(16)))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_doubles_after_five_attempts_up_to_a_quarter_of_an_hour() {
        let (throttle, mut now) = (Throttle::default(), Instant::now());
        let waits = (0..13).map(|_| {
            let Err(AccountError::Throttled(wait)) = throttle.attempt("a", now) else { return 0 };
            now += wait;
            assert!(throttle.attempt("a", now).is_ok());
            wait.as_secs()
        });
        assert_eq!(Vec::from_iter(waits), [0, 0, 0, 0, 0, 15, 30, 60, 120, 240, 480, 900, 900]);
        assert!(throttle.attempt("b", now).is_ok());
        throttle.forgive("a");
        assert!(throttle.attempt("a", now).is_ok());
    }
}
