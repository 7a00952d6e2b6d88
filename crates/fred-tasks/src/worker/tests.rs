use std::time::Duration;

use async_trait::async_trait;
use fred_access::{RecordedScope, Scope};
use fred_store::{DataDir, DataLock, Db};
use serde::{Deserialize, Serialize};

use crate::{Done, Handler, Job, Lease, TaskError, Tasks};

#[derive(Serialize, Deserialize)]
enum Script {
    Succeed,
    Stumble,
    Refuse,
    Panic,
}

impl Job for Script {
    const KIND: &'static str = "script";
    const MAX_ATTEMPTS: i64 = 2;
}

struct Actor(Db);

#[async_trait]
impl Handler for Actor {
    type Job = Script;

    async fn run(&self, _: &Scope, job: &Script, lease: &Lease) -> Result<Done, TaskError> {
        match job {
            Script::Succeed => lease.finish(self.0.write().await?).await,
            Script::Stumble => Err(TaskError::Transient("stumbled".into())),
            Script::Refuse => Err(TaskError::Permanent("refused".into())),
            Script::Panic => panic!("scripted"),
        }
    }
}

async fn queue_of(jobs: &[Script]) -> (Tasks, DataLock, tempfile::TempDir) {
    let scratch = tempfile::tempdir().unwrap();
    let lock = DataDir::open(scratch.path()).unwrap().try_lock().unwrap().unwrap();
    let tasks = Tasks::open(Db::open_sqlite(&lock).await.unwrap(), &lock).await.unwrap();
    let row = sqlx::query_as::<_, RecordedScope>("SELECT 'team' AS team_id, 'user' AS user_id");
    let scope = row.fetch_one(tasks.db.read()).await.unwrap().resume();
    let mut tx = tasks.db.write().await.unwrap();
    for job in jobs {
        tasks.enqueue(&mut tx, &scope, job).await.unwrap();
    }
    tx.commit().await.unwrap();
    (tasks, lock, scratch)
}

/// Each task as `state attempts error`, once all have ended.
async fn work_off(tasks: &Tasks) -> Vec<String> {
    let ended = async {
        loop {
            let all: Vec<String> = sqlx::query_scalar(
                "SELECT trim(state || ' ' || attempts || ' ' || coalesce(error, '')) FROM tasks ORDER BY id",
            )
            .fetch_all(tasks.db.read())
            .await
            .unwrap();
            if all.iter().all(|task| task.starts_with("succeeded") || task.starts_with("failed")) {
                return all;
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::select! {
        all = ended => all,
        () = tasks.clone().work(Actor(tasks.db.clone())) => unreachable!(),
    }
}

#[tokio::test]
async fn every_task_reaches_a_final_state_and_fails_alone() {
    use Script::*;
    let (tasks, _lock, _scratch) = queue_of(&[Panic, Stumble, Refuse, Succeed]).await;
    assert_eq!(
        work_off(&tasks).await,
        ["failed 2 internal error", "failed 2 stumbled", "failed 1 refused", "succeeded 1"]
    );
}

#[tokio::test]
async fn a_worker_that_lost_its_lease_writes_nothing() {
    let (tasks, lock, _scratch) = queue_of(&[Script::Succeed]).await;
    let first = tasks.claim(Script::KIND, 1).await.unwrap().remove(0);
    assert!(tasks.claim(Script::KIND, 1).await.unwrap().is_empty());

    let restarted = Tasks::open(tasks.db.clone(), &lock).await.unwrap();
    assert_eq!(restarted.claim(Script::KIND, 1).await.unwrap().len(), 1);

    let mut tx = tasks.db.write().await.unwrap();
    sqlx::query("INSERT INTO team_roles VALUES ('a', 'b', 'c')").execute(&mut *tx).await.unwrap();
    let stale = Lease { db: tasks.db.clone(), task_id: first.id, epoch: first.lease_epoch };
    assert!(stale.finish(tx).await.is_err());
    let written = sqlx::query("SELECT 1 FROM team_roles").fetch_all(tasks.db.read()).await;
    assert!(written.unwrap().is_empty());
}

#[tokio::test]
async fn crashes_use_up_attempts_and_orderly_stops_do_not() {
    for (orderly, expected) in
        [(true, "succeeded 1"), (false, "failed 4 Fred stopped each time that it worked on this")]
    {
        let (tasks, lock, _scratch) = queue_of(&[Script::Succeed]).await;
        for _ in 0..3 {
            tasks.claim(Script::KIND, 1).await.unwrap();
            if orderly {
                tasks.release_all(&lock).await.unwrap();
            }
            Tasks::open(tasks.db.clone(), &lock).await.unwrap();
        }
        assert_eq!(work_off(&tasks).await, [expected]);
    }
}
