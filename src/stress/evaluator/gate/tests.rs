use std::sync::Barrier;
use std::thread;

use super::*;

/// One run is in progress when a second times out, and four more then try to start.
#[test]
fn no_run_starts_while_rerun_is_waiting() {
    let gate = &RunGate::default();
    let events = &Mutex::new(Vec::new());
    let record_event = |event| lock_mutex(events).push(event);
    let [slow_run_started, later_runs_spawned] = &[2, 5].map(Barrier::new);
    thread::scope(|scope| {
        let run_slowly = || {
            slow_run_started.wait();
            later_runs_spawned.wait();
            (0..100).for_each(|_| thread::yield_now());
            record_event("slow run");
            Some(())
        };
        scope.spawn(move || gate.run_or_rerun_alone(run_slowly, || unreachable!()));
        slow_run_started.wait();
        scope.spawn(move || gate.run_or_rerun_alone(|| None, || record_event("rerun")));
        drop(gate.wait_until(|state| !state.exclusive_ids.is_empty()));
        for _ in 0..4 {
            scope.spawn(move || {
                later_runs_spawned.wait();
                let run_later = || {
                    record_event("later run");
                    Some(())
                };
                gate.run_or_rerun_alone(run_later, || unreachable!());
            });
        }
    });
    assert_eq!(lock_mutex(events)[..3], ["slow run", "rerun", "later run"]);
}

#[test]
fn oldest_exclusive_task_ends_before_next_rerun() {
    let gate = &RunGate::default();
    let events = &Mutex::new(Vec::new());
    let record_event = |event| lock_mutex(events).push(event);
    let both_started = &Barrier::new(2);
    let time_out = move || {
        both_started.wait();
        None
    };
    thread::scope(|scope| {
        gate.with_task(|_| {
            scope.spawn(move || gate.run_or_rerun_alone(time_out, || record_event("second task")));
            gate.run_or_rerun_alone(time_out, || record_event("rerun"));
            (0..100).for_each(|_| thread::yield_now());
            gate.run_or_rerun_alone(|| None, || record_event("next run"));
        });
    });
    assert_eq!(*lock_mutex(events), ["rerun", "next run", "second task"]);
}
