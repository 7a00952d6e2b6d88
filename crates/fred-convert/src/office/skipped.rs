//! Learns which damaged parts anydoc skipped, which it tells only through the `log` facade.

use std::cell::RefCell;

use log::{Level, LevelFilter, Log, Metadata, Record};

const MAX_WARNINGS: usize = 20;

thread_local! {
    static WARNINGS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// Runs `parse`, and returns its result with the warnings that it gave.
pub(super) fn collect<T>(parse: impl FnOnce() -> T) -> (T, Vec<String>) {
    // A parser process has no other logger. A program that has one gets the warnings there.
    if log::set_logger(&Collector).is_ok() {
        log::set_max_level(LevelFilter::Warn);
    }
    (parse(), WARNINGS.take())
}

struct Collector;

impl Log for Collector {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.level() <= Level::Warn && metadata.target().starts_with("anydoc")
    }

    fn log(&self, record: &Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let warning = format!("part of the file is damaged: {}", record.args());
        WARNINGS.with_borrow_mut(|warnings| {
            if warnings.len() < MAX_WARNINGS && !warnings.contains(&warning) {
                warnings.push(warning);
            }
        });
    }

    fn flush(&self) {}
}
