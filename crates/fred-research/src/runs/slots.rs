//! Limits how many runs go on at once. A slot is a value that its run's task holds, so it is freed
//! however that task ends, and no stored state can keep it taken.

use std::{
    num::NonZeroU16,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use tokio::sync::OwnedMutexGuard;

#[derive(Clone)]
pub(crate) struct Slots {
    capacity: usize,
    /// Run ids, the oldest first.
    occupants: Arc<Mutex<Vec<String>>>,
    /// Held while a run is being stored, so that nobody is told an id that cannot be read yet.
    admission: Arc<tokio::sync::Mutex<()>>,
}

pub(super) struct Vacancy {
    slots: Slots,
    _admission: OwnedMutexGuard<()>,
}

pub(super) struct Slot {
    slots: Slots,
    run_id: String,
}

impl Slots {
    pub fn new(capacity: NonZeroU16) -> Self {
        let capacity = capacity.get().into();
        Self { capacity, occupants: Arc::default(), admission: Arc::default() }
    }

    /// The oldest run, if a new one would be refused.
    pub(super) fn in_the_way(&self) -> Option<String> {
        let occupants = self.occupants();
        occupants.first().filter(|_| occupants.len() >= self.capacity).cloned()
    }

    /// The error is the run that is in the way.
    pub(super) async fn vacancy(&self) -> Result<Vacancy, String> {
        let admission = self.admission.clone().lock_owned().await;
        match self.in_the_way() {
            Some(run_id) => Err(run_id),
            None => Ok(Vacancy { slots: self.clone(), _admission: admission }),
        }
    }

    pub(super) fn release(&self, run_id: &str) {
        self.occupants().retain(|occupant| occupant != run_id);
    }

    fn occupants(&self) -> MutexGuard<'_, Vec<String>> {
        self.occupants.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Vacancy {
    pub fn fill(self, run_id: &str) -> Slot {
        self.slots.occupants().push(run_id.into());
        Slot { slots: self.slots, run_id: run_id.into() }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.slots.release(&self.run_id);
    }
}
