//! What a suite that passed looked like, so that a later change is noticed.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Attempt, Suite, Trial};

/// Answers vary, so only a case that takes more than this many times its turns has got worse.
const TOLERATED_SLOWDOWN: usize = 2;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    fred_version: String,
    models: BTreeSet<String>,
    cases: BTreeMap<String, Summary>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Summary {
    case_sha256: String,
    median_iterations: usize,
    always_cited: BTreeSet<String>,
}

impl Baseline {
    pub fn of(fred_version: &str, trials: &[Trial]) -> Self {
        let attempts = trials.iter().flat_map(|trial| &trial.attempts);
        Self {
            fred_version: fred_version.into(),
            models: attempts.filter_map(|attempt| attempt.result.model.clone()).collect(),
            cases: trials.iter().map(|trial| (trial.case.id.clone(), Summary::of(trial))).collect(),
        }
    }

    /// What it was made with.
    pub fn origin(&self) -> String {
        let models = Vec::from_iter(self.models.iter().map(String::as_str)).join(", ");
        format!("Fred {} with {models}", self.fred_version)
    }

    /// A case is never edited or dropped to match a result.
    pub fn edits(&self, suite: &Suite) -> Vec<String> {
        let edited = suite.cases.iter().filter_map(|case| match self.cases.get(&case.id) {
            Some(then) if then.case_sha256 == case.fingerprint() => None,
            Some(_) => Some(format!("{} was edited after the baseline was stored", case.id)),
            None => Some(format!("{} is not in the baseline", case.id)),
        });
        let dropped = self.cases.keys().filter(|id| suite.cases.iter().all(|case| case.id != **id));
        edited.chain(dropped.map(|id| format!("{id} is only in the baseline"))).collect()
    }

    pub fn regressions(&self, trials: &[Trial]) -> Vec<String> {
        let mut faults = Vec::new();
        for trial in trials {
            let id = &trial.case.id;
            let Some(then) = self.cases.get(id) else { continue };
            let (before, now) = (then.median_iterations, median_iterations(trial));
            if now > before * TOLERATED_SLOWDOWN {
                faults.push(format!("{id}: it takes {now} model turns, and took {before}"));
            }
            let ever_cited = trial.attempts.iter().flat_map(cited).collect();
            let lost = then.always_cited.difference(&ever_cited);
            faults.extend(lost.map(|lost| format!("{id}: no answer cites {lost}, and all did")));
        }
        faults
    }
}

impl Summary {
    fn of(trial: &Trial) -> Self {
        let always_cited = trial.attempts.iter().map(cited).reduce(|all, next| &all & &next);
        Self {
            case_sha256: trial.case.fingerprint(),
            median_iterations: median_iterations(trial),
            always_cited: always_cited.unwrap_or_default(),
        }
    }
}

fn median_iterations(trial: &Trial) -> usize {
    let mut counts = Vec::from_iter(trial.attempts.iter().map(|attempt| attempt.iterations));
    counts.sort_unstable();
    counts.get(counts.len() / 2).copied().unwrap_or_default()
}

fn cited(attempt: &Attempt) -> BTreeSet<String> {
    attempt.cited().iter().map(ToString::to_string).collect()
}
