//! The golden suite, on the shipped cases.

use std::{fs, iter::repeat_with};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{Bench, Output, Scripted};

const CASES: &str = include_str!("../../../../examples/research/golden.yaml");
const PROTEIN: &str = "Q92506 (DHB8_HUMAN) has 261 residues.";
const PASS: &str = "It is right.\nVERDICT: PASS";

fn protein(answer: &str) -> Vec<Scripted> {
    vec![Scripted::looks_up("uniprot_lookup", "HSD17B8"), Scripted::says(answer)]
}

/// With only the first of the shipped cases.
async fn bench() -> Bench {
    let bench = Bench::start().await;
    bench.site.write("cases.yaml", CASES.split("  - id: aspirin").next().unwrap());
    bench
}

/// The model greets the preflight, plays each run, and then judges.
async fn golden(bench: &Bench, runs: Vec<Vec<Scripted>>, verdict: &str, flags: &[&str]) -> Output {
    let verdicts = repeat_with(|| Scripted::says(verdict)).take(runs.len());
    let runs = runs.into_iter().flatten();
    bench.model.queue([Scripted::says("Ready.")].into_iter().chain(runs).chain(verdicts));
    bench.site.run(&[&["research", "golden", "cases.yaml"], flags].concat()).await
}

fn thrice(run: impl Fn() -> Vec<Scripted>) -> Vec<Vec<Scripted>> {
    repeat_with(run).take(3).collect()
}

#[track_caller]
fn assert_refused(output: &Output, stage: &str, fault: &str) {
    let (_, faults) =
        output.stdout.split_once(&format!("{stage}: FAILED\n")).expect(&output.stdout);
    assert!(output.code == 1 && faults.contains(fault), "{output:?}");
    assert!(faults.lines().all(|line| line.starts_with(' ')), "a later stage ran: {output:?}");
}

#[tokio::test]
async fn good_answers_to_the_shipped_cases_pass_all_six_stages() {
    let bench = Bench::start().await;
    bench.site.write("cases.yaml", CASES);
    let run = |tool, query, answer| {
        thrice(|| vec![Scripted::looks_up(tool, query), Scripted::says(answer)])
    };
    let runs = [
        thrice(|| protein(PROTEIN)),
        run("pubchem_lookup", "aspirin", "CID 2244: C₉H₈O₄, 180.16 g/mol."),
        run("opentargets_lookup", "KRAS", "ENSG00000133703: sotorasib and adagrasib."),
    ];
    let output = golden(&bench, runs.into_iter().flatten().collect(), PASS, &[]).await;
    assert_eq!((output.code, output.stdout.matches(": passed\n").count()), (0, 6), "{output:?}");
    assert!(bench.model.last_messages()[1].contains("sotorasib and adagrasib"));
    assert!(
        output.stderr.contains("now the baseline")
            && bench.site.path("cases.baseline.json").exists()
    );
}

#[tokio::test]
async fn one_answer_without_its_accession_is_refused_before_the_judge_sees_it() {
    let bench = bench().await;
    let mut uncited = protein("DHB8_HUMAN has 261 residues.");
    uncited.push(Scripted::says("DHB8_HUMAN has 261 residues."));
    let output = golden(&bench, vec![protein(PROTEIN), uncited, protein(PROTEIN)], PASS, &[]).await;
    assert_refused(&output, "4. citations and values", "the answer does not cite Q92506");
    assert_eq!(bench.model.requests().len(), 1 + 7);
    assert!(!bench.site.path("cases.baseline.json").exists());
}

#[tokio::test]
async fn each_stage_is_a_gate() {
    let bench = bench().await;
    let refused = async |runs, verdict, stage, fault| {
        assert_refused(&golden(&bench, runs, verdict, &[]).await, stage, fault)
    };
    refused(vec![vec![Scripted::Fails(400, "no good")]], PASS, "2. questions", "no good").await;
    let recalled = thrice(|| vec![Scripted::says(PROTEIN), Scripted::says(PROTEIN)]);
    refused(recalled, PASS, "3. provenance", "no call to uniprot_lookup").await;
    let wrong = thrice(|| protein(&PROTEIN.replace("261", "2610")));
    refused(wrong, PASS, "4. citations and values", "does not state 261").await;
    refused(thrice(|| protein(PROTEIN)), "Wrong.\nVERDICT: FAIL", "5. judge", "Wrong.").await;
    refused(thrice(|| protein(PROTEIN)), "It might pass", "5. judge", "no verdict").await;
}

#[tokio::test]
async fn a_later_run_is_held_to_the_baseline() {
    let bench = bench().await;
    let good = || thrice(|| protein(PROTEIN));
    assert_eq!(golden(&bench, good(), PASS, &[]).await.code, 0);
    let output = golden(&bench, good(), PASS, &["--json"]).await;
    let last: Value = serde_json::from_str(output.stdout.lines().last().unwrap()).unwrap();
    assert_eq!(last, json!({ "stage": "baseline", "passed": true, "faults": [] }));
    assert!(output.stderr.contains("Comparing"));

    let dawdle = || repeat_with(|| Scripted::calls([("list_files", json!({}))])).take(3);
    let slow = thrice(|| dawdle().chain(protein(PROTEIN)).collect());
    assert_refused(
        &golden(&bench, slow, PASS, &[]).await,
        "6. baseline",
        "takes 5 model turns, and took 2",
    );

    let with_compound = || [Scripted::looks_up("pubchem_lookup", "aspirin")].into_iter();
    let fuller =
        thrice(|| with_compound().chain(protein(&format!("{PROTEIN} CID 2244"))).collect());
    assert_eq!(golden(&bench, fuller, PASS, &["--update-baseline"]).await.code, 0);
    assert_refused(&golden(&bench, good(), PASS, &[]).await, "6. baseline", "cites CID:2244");

    let cases = fs::read_to_string(bench.site.path("cases.yaml")).unwrap();
    bench.site.write("cases.yaml", cases.replace(r#", "261""#, ""));
    assert_refused(&golden(&bench, good(), PASS, &[]).await, "1. preflight", "was edited");
    assert_eq!(golden(&bench, good(), PASS, &["--update-baseline"]).await.code, 0);

    for (cases, fault) in [
        ("cases: []".into(), "no cases"),
        (cases.replace("[Q92506]", "[261]"), "not one identifier"),
    ] {
        bench.site.write("cases.yaml", cases);
        assert_refused(&golden(&bench, good(), PASS, &[]).await, "1. preflight", fault);
    }
}

#[tokio::test]
async fn a_captured_reply_becomes_a_cases_source() {
    let bench = bench().await;
    let capture = async |path: &str, flags: &[&str]| {
        let endpoint = format!("{}/{path}", bench.databases.url);
        bench
            .site
            .run(&[&["research", "capture", &endpoint, "--save", "reply"], flags].concat())
            .await
    };
    assert!(capture("REFUSE", &[]).await.stderr.contains("403"));
    assert!(capture("pubchem/x", &["--expect", "180.1"]).await.stderr.contains("does not hold"));

    let query = r#"{target(id: "x")}"#;
    let source =
        capture("opentargets", &["--graphql", query, "--expect", "sotorasib"]).await.stdout;
    assert!(
        bench.databases.asked().pop().unwrap().ends_with(&json!({ "query": query }).to_string())
    );
    let saved = fs::read(bench.site.path("reply")).unwrap();
    let hash = base16ct::lower::encode_string(&Sha256::digest(&saved));
    assert!(
        source.ends_with(&format!("bytes: {}\n      sha256: \"{hash}\"\n", saved.len())),
        "{source}"
    );
    assert!(capture("pubchem/x", &[]).await.stderr.contains("a new file"));

    bench
        .site
        .write("cases.yaml", format!("{}{source}", CASES.split("    source:").next().unwrap()));
    assert_eq!(golden(&bench, thrice(|| protein(PROTEIN)), PASS, &[]).await.code, 0);
}
