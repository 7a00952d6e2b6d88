//! Replays recorded replies of the real databases through the tools, and checks what they make of
//! each. The recordings are third-party material, so their folder is an argument.

#[allow(dead_code, reason = "the tests use more of it")]
#[path = "../tests/tools/server.rs"]
mod server;

use std::{cell::RefCell, collections::BTreeSet, env, fs, path::PathBuf};

use graphql_tools::{
    parser::{parse_query, parse_schema},
    validation::{rules::default_rules_validation_plan, validate::validate},
};
use serde_json::{Value, json};
use server::{Answer, Called, Server, assert_holds};

/// Tavily is not one of Fred's search providers.
const NOT_USED: &str = "not-raw/tavily_search.json";

struct Recordings {
    folder: PathBuf,
    unread: RefCell<BTreeSet<String>>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let folder = env::args_os().nth(1).expect("usage: check_recordings FOLDER");
    let recordings = Recordings::in_folder(folder.into());
    let count = recordings.unread.borrow().len();
    tokio::join!(
        uniprot(&recordings),
        pubchem(&recordings),
        pubmed(&recordings),
        opentargets(&recordings),
        opentargets_cassette(&recordings),
        opentargets_schema(&recordings),
        reactome(&recordings),
    );
    let unread = recordings.unread.into_inner();
    assert!(unread.is_empty(), "these recordings have no check: {unread:?}");
    println!("{count} recordings are read correctly, and the Open Targets queries fit its schema.");
}

impl Recordings {
    fn in_folder(folder: PathBuf) -> Self {
        let names = |path: PathBuf| {
            let entries =
                fs::read_dir(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
            entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned())
        };
        let unread = names(folder.clone())
            .flat_map(|service| {
                names(folder.join(&service)).map(move |file| format!("{service}/{file}"))
            })
            .filter(|name| !name.ends_with("SOURCES.tsv") && name != NOT_USED)
            .collect();
        Self { folder, unread: RefCell::new(unread) }
    }

    fn text(&self, name: &str) -> String {
        self.unread.borrow_mut().remove(name);
        fs::read_to_string(self.folder.join(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    fn answer(&self, status: u16, name: &str) -> Answer {
        Answer::new(
            status,
            if name.ends_with(".xml") { "text/xml" } else { "application/json" },
            self.text(name),
        )
    }
}

/// Answers the tool's requests in order, and any further ones with the last answer.
async fn replay(tool: &str, query: &str, answers: &[Answer]) -> Called {
    let answers = answers.to_vec();
    let server =
        Server::start(move |_, before| answers[before.min(answers.len() - 1)].clone()).await;
    server.ask(tool, query).await
}

async fn uniprot(recordings: &Recordings) {
    let ask =
        async |query, name| replay("uniprot_lookup", query, &[recordings.answer(200, name)]).await;
    assert_holds(
        ask("HSD17B8", "uniprot/search_hsd17b8.json").await.first(),
        json!({
            "accession": "Q92506", "entry_name": "DHB8_HUMAN", "reviewed": true, "length": 261,
            "protein_name": "(3R)-3-hydroxyacyl-CoA dehydrogenase", "taxon_id": 9606,
        }),
    );
    let maspin = ask("P36952", "uniprot/entry_P36952_serpinb5.json").await;
    assert_holds(
        maspin.first(),
        json!({
            "protein_name": "Serpin B5", "genes": ["SERPINB5"], "organism": "Homo sapiens", "length": 375,
            "mass_da": 42100, "ensembl_genes": ["ENSG00000206075"], "other_names": ["Maspin"],
        }),
    );
    assert!(maspin.text.contains(r#""function":"Tumor suppressor."#) && maspin.text.len() < 2000);
    assert_holds(
        ask("A8Y1C3", "not-raw/uniprot_entry_unreviewed_A8Y1C3.json").await.first(),
        json!({"reviewed": false, "protein_name": "Protein CBG22016", "taxon_id": 6238, "length": 327}),
    );
    let deleted = ask("A0A008APQ8", "uniprot/entry_deleted_A0A008APQ8.json").await;
    assert!(
        deleted.ending() == "EMPTY" && deleted.text.contains("Not part of a reference proteome")
    );

    let successor =
        json!({"entryType": "UniProtKB reviewed (Swiss-Prot)", "primaryAccession": "P42126"});
    let answers =
        [recordings.answer(303, "uniprot/entry_merged_Q13290.json"), Answer::json(200, successor)];
    let merged = replay("uniprot_lookup", "Q13290", &answers).await;
    assert!(merged.requests[1].url.contains("/uniprotkb/P42126.json"));
    assert_eq!(merged.first()["merged_from"], "Q13290");
}

async fn pubchem(recordings: &Recordings) {
    let ask = async |query, status, name| {
        replay("pubchem_lookup", query, &[recordings.answer(status, name)]).await
    };
    assert_holds(
        ask("aspirin", 200, "pubchem/properties_aspirin.json").await.first(),
        json!({"cid": 2244, "name": "Aspirin", "formula": "C9H8O4", "molecular_weight": "180.16", "xlogp": 1.2}),
    );
    let cids = "811,5281917,16132390,102196435,406870990";
    assert_holds(
        &ask(cids, 200, "pubchem/properties_five_cids_one_unknown.json").await.body,
        json!({
            "not_found": [406870990], "total": 4,
            "results": [{"name": "Itaconic acid", "molecular_weight": "130.10"}, {"cid": 5281917}],
        }),
    );
    assert_eq!(ask("unknown", 404, "not-raw/pubchem_name_not_found.json").await.ending(), "EMPTY");
    // Fred asks for properties at once, so a list of ids is the answer to another question.
    assert_eq!(
        ask("aspirin", 200, "pubchem/cids_name_aspirin.json").await.ending(),
        "UNEXPECTED_SHAPE"
    );
}

async fn pubmed(recordings: &Recordings) {
    let ask = async |query, answers: &[Answer]| replay("pubmed_search", query, answers).await;
    let recorded = |name| recordings.answer(200, &format!("pubmed/{name}"));

    let trial = ask("22663011", &[recorded("efetch_22663011_braf.xml")]).await;
    assert_holds(
        trial.first(),
        json!({
            "title": "Improved survival with MEK inhibition in BRAF-mutated melanoma.", "retracted": null,
            "authors": "Flaherty KT, Robert C, Hersey P, et al.", "journal": "N Engl J Med",
            "published": "2012 Jul 12", "doi": "10.1056/NEJMoa1203421",
        }),
    );
    assert!(trial.text.contains("RESULTS: Median progression-free survival was 4.8 months"));
    assert!(trial.text.contains("P<0.001") && trial.text.contains("NCT01245062"));

    let summary = Answer::json(200, json!({"result": {"18033691": {"title": "Stand-in"}}}));
    let answers = [recorded("esearch_mlh1_g67e.json"), recorded("efetch_nothing.xml"), summary];
    assert_holds(
        &ask("MLH1 G67E", &answers).await.body,
        json!({
            "total": 1, "warnings": null, "results": [{"pmid": "18033691"}],
            "query_translation": r#""MLH1"[Title/Abstract] AND "G67E"[Title/Abstract]"#,
        }),
    );

    let answers = [recorded("efetch_nothing.xml"), recorded("esummary_three_articles.json")];
    assert_holds(
        &ask("42846100, 42770875, 42859397", &answers).await.body["results"],
        json!([{"journal": "RSC Adv", "doi": "10.1039/d6ra08252a"}, {"journal": "Small"}, {"published": "2026 Sep"}]),
    );
    assert_holds(
        &ask("abcXYZ", &[recorded("esearch_nothing.xml")]).await.body,
        json!({"outcome": "EMPTY", "dropped_terms": ["abcXYZ"]}),
    );
    let failed =
        ask("1", &[recorded("efetch_nothing.xml"), recorded("esummary_error_in_body.xml")]).await;
    assert!(
        failed.ending() == "UPSTREAM_REPORTED_ERROR"
            && failed.text.contains("Neither query_key nor id")
    );
    assert_holds(
        &ask("MLH1", &[recordings.answer(429, "pubmed/error_rate_limit.json")]).await.body,
        json!({"message": "PubMed answered HTTP 429 Too Many Requests: API rate limit exceeded"}),
    );
}

async fn opentargets(recordings: &Recordings) {
    let ask = async |query, status, name| {
        replay(
            "opentargets_lookup",
            query,
            &[recordings.answer(status, &format!("opentargets/{name}"))],
        )
        .await
    };
    assert_holds(
        ask("ENSG00000157764", 200, "target_diseases_drugs_braf.json").await.first(),
        json!({
            "diseases": [{"id": "MONDO_0015280", "score": 0.877}, {"name": "Noonan syndrome"}],
            "total_drugs": 18, "drugs": [{"name": "BELVARAFENIB"}],
        }),
    );
    assert_holds(
        ask("ENSG00000133703", 200, "target_drugs_kras.json").await.first(),
        json!({"symbol": "KRAS", "total_drugs": 3, "drugs": [
            {
                "id": "CHEMBL4535757", "max_stage": "APPROVAL",
                "studied_in": ["non-small cell lung carcinoma", "neoplasm"],
            },
            {"name": "ADAGRASIB", "max_stage": "APPROVAL"},
            {"name": "SALIRASIB", "max_stage": "PHASE_2"},
        ]}),
    );
    assert_holds(
        ask("MONDO_0005105", 200, "disease_targets_melanoma.json").await.first(),
        json!({
            "name": "melanoma", "total_targets": 13552,
            "targets": [{"symbol": "CDKN2A", "score": 0.853}, {"symbol": "BRAF"}],
        }),
    );
    assert_eq!(ask("EFO_0000001", 200, "disease_nothing.json").await.ending(), "EMPTY");
    let refused = ask("MONDO_0005105", 400, "error_bad_variable.json").await;
    assert!(refused.ending() == "UPSTREAM_STATUS" && refused.text.contains("Int value expected"));
}

/// The cassette holds what a client library made of each reply, so the envelopes are put back.
async fn opentargets_cassette(recordings: &Recordings) {
    let cassette: Value =
        serde_json::from_str(&recordings.text("not-raw/opentargets_cassette_26.03.json"))
            .expect("JSON");
    let reply = |index: usize| &cassette["records"][index]["response"];
    let data = |data: &Value| Answer::json(200, json!({"data": data}));
    let ask = async |query, answers: &[Answer]| replay("opentargets_lookup", query, answers).await;

    for (index, id, symbol) in [(1, "ENSG00000139618", "BRCA2"), (2, "ENSG00000141510", "TP53")] {
        let answer = data(&json!({"meta": reply(0)["meta"], "target": reply(index)["target"]}));
        assert_holds(
            &ask(id, &[answer]).await.body,
            json!({"release": "26.03", "results": [{"symbol": symbol}]}),
        );
    }
    assert_eq!(ask("ENSG00000000000", &[data(reply(3))]).await.ending(), "EMPTY");
    let searches = [
        (4, "BRCA1", "target", "ENSG00000012048"),
        (5, "aspirin", "drug", "CHEMBL25"),
        (6, "ibuprofen", "drug", "CHEMBL521"),
    ];
    for (index, name, kind, id) in searches {
        let called =
            ask(name, &[data(reply(index)), data(&json!({kind: {"indications": {"rows": []}}}))])
                .await;
        assert_holds(called.first(), json!({"kind": kind, "id": id}));
        assert!(!called.text.contains("gtex"), "a study was listed");
    }
    for index in 7..10 {
        let refusal = Answer::json(400, json!({"errors": [{"message": reply(index)["_error"]}]}));
        let called = ask("CHEMBL25", &[refusal]).await;
        assert!(called.ending() == "UPSTREAM_STATUS" && called.text.contains("(line "));
    }
}

/// Validates the queries that the tool really sends.
async fn opentargets_schema(recordings: &Recordings) {
    // A printed schema leaves out the built-in types, which this validator does not assume.
    let built_in = "scalar String scalar Int scalar Float scalar Boolean scalar ID\n".to_owned();
    let schema = built_in + &recordings.text("opentargets/schema_26.03.graphql");
    let schema = parse_schema::<String>(&schema).expect("a schema").into_static();
    let faults = |query: &str| {
        let query = parse_query::<String>(query).expect("a query").into_static();
        validate(&schema, &query, &default_rules_validation_plan())
    };
    let removed_field = faults(r#"{ target(ensemblId: "x") { knownDrugs { count } } }"#);
    assert!(removed_field.iter().any(|fault| fault.message.contains("knownDrugs")));

    let server = Server::always(Answer::json(200, "{}")).await;
    for query in ["a name", "ENSG00000000001", "MONDO_1", "CHEMBL1"] {
        server.ask("opentargets_lookup", query).await;
    }
    let query_in =
        |body| serde_json::from_str::<Value>(body).ok()?["query"].as_str().map(String::from);
    let asked = server.asked();
    let queries: BTreeSet<_> = asked.iter().filter_map(|asked| query_in(&asked.body)).collect();
    assert_eq!(queries.len(), 4);
    for query in queries {
        assert!(faults(&query).is_empty(), "{query}: {:?}", faults(&query));
    }
}

async fn reactome(recordings: &Recordings) {
    let ask = async |query, status, name| {
        replay("reactome_lookup", query, &[recordings.answer(status, &format!("reactome/{name}"))])
            .await
    };
    let braf = ask("P15056", 200, "mapping_P15056_braf.json").await;
    assert_eq!(braf.body["total"], 16);
    assert_holds(
        &braf.body["results"][4],
        json!({"id": "R-HSA-5673000", "name": "RAF activation", "disease": null}),
    );
    assert_eq!(ask("P33981", 404, "mapping_P33981_nothing.json").await.ending(), "EMPTY");
    let search = ask("MAPK signaling", 200, "search_mapk_signaling.json").await;
    assert_holds(
        &search.body,
        json!({"total": 917, "results": [
            {"id": "R-HSA-9652817", "name": "Signaling by MAPK mutants", "disease": true},
        ]}),
    );
    assert!(!search.text.contains("<span") && !search.text.contains("<br"));
}
