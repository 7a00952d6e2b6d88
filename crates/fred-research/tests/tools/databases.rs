//! What is peculiar to each database.

use serde_json::{Value, json};

use crate::{
    fixtures::{found, hits, nothing, paper, papers, pathway_hit, protein},
    server::{Answer, Server, assert_holds, lookups},
};

fn inactive(reason: &str, successors: &[&str]) -> Value {
    let reason = json!({"inactiveReasonType": reason, "mergeDemergeTo": successors});
    json!({"entryType": "Inactive", "primaryAccession": "Q00009", "inactiveReason": reason})
}

#[tokio::test]
async fn uniprot_widens_only_on_no_hits_and_says_so() {
    let server = Server::start(|asked, _| {
        let mut entry = protein("A0A000AAA1", "WDG1");
        entry["entryType"] = json!("UniProtKB unreviewed (TrEMBL)");
        let wants_reviewed = asked.parameter("query").unwrap().contains("reviewed:true");
        Answer::json(200, json!({"results": if wants_reviewed { vec![] } else { vec![entry] }}))
    })
    .await;
    let called = server.call("uniprot_lookup", json!({"query": "WDG1", "organism": "Mouse"})).await;
    assert_eq!(called.first()["reviewed"], false);
    assert!(called.body["warning"].as_str().unwrap().contains("unreviewed"));
    assert_eq!(
        server.asked().iter().map(|asked| asked.parameter("query").unwrap()).collect::<Vec<_>>(),
        [
            "(gene_exact:WDG1) AND (organism_id:10090) AND (reviewed:true)",
            "(protein_name:WDG1) AND (organism_id:10090) AND (reviewed:true)",
            "((gene_exact:WDG1) OR (protein_name:WDG1)) AND (organism_id:10090)",
        ]
    );
}

#[tokio::test]
async fn uniprot_puts_the_named_gene_first_even_if_it_looks_like_an_accession() {
    let page = json!({"results": [protein("Q00001", "OTHER"), protein("Q00002", "P2RY12")]});
    let called =
        Server::always(Answer::json(200, page)).await.ask("uniprot_lookup", "p2ry12").await;
    assert_holds(called.first(), json!({"accession": "Q00002", "diseases": ["Widget deficiency"]}));
}

#[tokio::test]
async fn uniprot_states_a_merge() {
    for body in [inactive("MERGED", &["Q00001"]).to_string(), String::new()] {
        let server = Server::start(move |asked, _| match asked.path.contains("Q00001") {
            true => Answer::json(200, protein("Q00001", "WDG1")),
            false => Answer::json(303, &body).header("location", "/uniprotkb/Q00001?from=Q00009"),
        })
        .await;
        let called = server.ask("uniprot_lookup", "q00009").await;
        assert_holds(
            called.first(),
            json!({"accession": "Q00001", "merged_from": "Q00009", "sequence": "MKWV"}),
        );
    }
}

#[tokio::test]
async fn uniprot_tells_demerged_from_deleted() {
    let ask = async |answer| Server::always(answer).await.ask("uniprot_lookup", "Q00009").await;
    let demerged = ask(Answer::json(200, inactive("DEMERGED", &["Q00001", "Q00002"]))).await;
    assert_eq!(demerged.first()["replaced_by"], json!(["Q00001", "Q00002"]));
    let deleted = ask(Answer::json(200, inactive("DELETED", &[]))).await;
    assert!(deleted.ending() == "EMPTY" && deleted.text.contains("deleted"));
}

#[tokio::test]
async fn uniprot_tells_an_unknown_accession_from_a_wrong_address() {
    let not_found = || Answer::json(404, json!({"messages": ["Resource not found"]}));
    let right = Server::start(move |asked, _| match asked.path.ends_with("/search") {
        true => nothing(asked),
        false => not_found(),
    })
    .await;
    assert_eq!(right.ask("uniprot_lookup", "Q00009").await.ending(), "EMPTY");
    let wrong = Server::always(not_found()).await;
    assert_eq!(wrong.ask("uniprot_lookup", "Q00009").await.ending(), "UPSTREAM_STATUS");
}

#[tokio::test]
async fn uniprot_warns_if_no_entry_has_exactly_the_name() {
    let mut aliased = protein("Q00002", "WDG2");
    aliased["proteinDescription"] =
        json!({"alternativeNames": [{"shortNames": [{"value": "Wid"}]}]});
    let page = json!({"results": [protein("Q00001", "WDG1"), aliased]});
    let server = Server::always(Answer::json(200, page)).await;
    assert_holds(
        &server.ask("uniprot_lookup", "wid").await.body,
        json!({"warning": null, "results": [{"accession": "Q00002"}]}),
    );
    assert!(server.ask("uniprot_lookup", "widgetin").await.text.contains("exactly this name"));
}

#[tokio::test]
async fn an_organism_is_known_by_each_of_its_names() {
    let server = Server::start(|asked, _| found(asked)).await;
    for (organism, term) in [
        ("Homo sapiens (Human)", "organism_id:9606"),
        ("H. sapiens", "organism_id:9606"),
        ("any", "organism_id:9606"),
        ("mice", "organism_id:10090"),
        ("NCBITaxon:10090", "organism_id:10090"),
        ("E.coli", "taxonomy_id:562"),
        ("4932", "taxonomy_id:4932"),
        ("1773", "taxonomy_id:1773"),
        ("Escherichia coli (strain K12)", r#"organism_name:"Escherichia coli (strain K12)""#),
    ] {
        server.call("uniprot_lookup", json!({"query": "WDG1", "organism": organism})).await;
        let query = server.asked().pop().unwrap().parameter("query").unwrap();
        assert!(query.contains(term), "{organism}: {query}");
    }
    let in_frog =
        server.call("reactome_lookup", json!({"query": "widget", "organism": "frog"})).await;
    assert!(in_frog.ending() == "EMPTY" && in_frog.text.contains("scientific name"));
}

#[tokio::test]
async fn several_ids_are_not_searched_for_as_a_name() {
    let server = Server::start(|asked, _| nothing(asked)).await;
    for (tool, query) in [
        ("uniprot_lookup", "Q00001, Q00002"),
        ("reactome_lookup", "R-HSA-1 and R-HSA-2"),
        ("opentargets_lookup", "ENSG00000000001;ENSG00000000002"),
    ] {
        assert_eq!(server.ask(tool, query).await.ending(), "INVALID_ARGUMENT", "{tool}");
    }
}

#[tokio::test]
async fn pubmed_takes_a_failed_or_hollow_summary_for_neither_nothing_nor_a_paper() {
    for (summary, ending) in [
        (json!({"error": "backend failed"}), "UPSTREAM_REPORTED_ERROR"),
        (json!({"uid": "1"}), "UNEXPECTED_SHAPE"),
    ] {
        let server = Server::start(move |_, before| match before {
            0 => papers(""),
            _ => Answer::json(200, json!({"result": {"1": summary}})),
        })
        .await;
        assert_eq!(server.ask("pubmed_search", "1").await.ending(), ending);
    }
}

#[tokio::test]
async fn pubchem_tells_cids_from_names() {
    let cases = [
        (json!(31), "/pubchem/cid/31/"),
        (json!("CIDs 31, 32 and 33"), "/pubchem/cid/31,32,33/"),
        (json!("58-08-2"), "/pubchem/name/property/"),
        (json!("AAAAAAAAAAAAAA-BBBBBBBBSA-N"), "/pubchem/inchikey/AAAAAAAAAAAAAA-BBBBBBBBSA-N/"),
    ];
    let server = Server::start(|asked, _| found(asked)).await;
    for (query, path) in cases {
        server.call("pubchem_lookup", json!({"query": query})).await;
        assert!(server.asked().pop().unwrap().path.starts_with(path), "{query}");
    }
}

#[tokio::test]
async fn pubchem_does_not_take_a_bare_row_for_a_compound() {
    let ask = async |answer| Server::always(answer).await.ask("pubchem_lookup", "99").await;
    let bare =
        ask(Answer::json(200, json!({"PropertyTable": {"Properties": [{"CID": 99}]}}))).await;
    assert_holds(&bare.body, json!({"outcome": "EMPTY", "not_found": [99]}));
    let out_of_range =
        ask(Answer::json(400, json!({"Fault": {"Code": "PUGREST.BadRequest"}}))).await;
    assert_eq!(out_of_range.ending(), "INVALID_ARGUMENT");
}

#[tokio::test]
async fn pubmed_flags_retractions_and_dropped_terms() {
    let server = Server::start(|asked, _| {
        if asked.path.ends_with("esearch.fcgi") {
            let mut search = hits(&["3", "1", "2"]);
            search["esearchresult"]["errorlist"] = json!({"phrasesnotfound": ["wdgx"]});
            search["esearchresult"]["warninglist"] = json!({"quotedphrasesnotfound": ["\"a b\""]});
            return Answer::json(200, search);
        }
        let by_type = "<PublicationTypeList><PublicationType>Retracted Publication\
            </PublicationType></PublicationTypeList>";
        let link = |kind| {
            format!(
                "<CommentsCorrectionsList><CommentsCorrections RefType=\"{kind}\"><RefSource>J Wid.\
                 </RefSource><PMID>9</PMID></CommentsCorrections></CommentsCorrectionsList>"
            )
        };
        let records = [
            paper("1", by_type, ""),
            paper("2", "", &link("RetractionIn")),
            paper("3", "", &link("ExpressionOfConcernIn")),
        ];
        papers(&records.concat())
    })
    .await;
    let called = server
        .call("pubmed_search", json!({"query": "wdgx \"a b\" repair", "max_results": "3"}))
        .await;
    let expected = json!({
        "dropped_terms": ["wdgx", "\"a b\""],
        "warnings": [
            "PubMed ignored the dropped_terms: these papers may not be about them.",
            "PMID 3 is the subject of an expression of concern.",
            "PMID 1 has been RETRACTED.",
            "PMID 2 has been RETRACTED.",
        ],
        "results": [
            {"pmid": "3", "retracted": null},
            {"pmid": "1", "retracted": true},
            {"pmid": "2", "retracted": true, "retracted_in": ["J Wid. PMID 9"]},
        ],
    });
    assert_holds(&called.body, expected);
    assert_eq!(
        ["sort", "retmax"].map(|name| server.asked()[0].parameter(name).unwrap()),
        ["relevance", "3"]
    );
}

#[tokio::test]
async fn pubmed_reads_books_and_nested_text() {
    let book = "<PubmedBookArticle><BookDocument><PMID>5</PMID><Book><BookTitle>Widgets</BookTitle>\
        <PubDate><Year>2031</Year></PubDate></Book><Abstract><AbstractText Label=\"AIM\">10<sup>6</sup> \
        <i>cells</i></AbstractText><AbstractText>in H<sub>2</sub>O</AbstractText></Abstract>\
        </BookDocument></PubmedBookArticle>";
    let called = Server::always(papers(book)).await.ask("pubmed_search", "PMID: 5").await;
    assert_holds(
        called.first(),
        json!({"title": "Widgets", "published": "2031", "abstract": "AIM: 10^6 cells in H2O"}),
    );
}

#[tokio::test]
async fn pubmed_falls_back_on_summaries() {
    let server = Server::start(|asked, _| match asked.path.ends_with("esummary.fcgi") {
        true => {
            let known =
                json!({"title": "Old", "pubtype": ["Retracted Publication"], "pmcrefcount": ""});
            Answer::json(
                200,
                json!({"result": {"1": known, "2": {"error": "cannot get document summary"}}}),
            )
        }
        false => Answer::xml("<eFetchResult><ERROR>down</ERROR></eFetchResult>"),
    })
    .await;
    let expected = json!({
        "warnings": ["The abstracts are missing, because PubMed reported an error: down"],
        "not_found": [2],
        "results": [{"pmid": "1", "retracted": true}],
    });
    assert_holds(&server.ask("pubmed_search", "1, 2").await.body, expected);
    assert_eq!(server.ask("pubmed_search", "2").await.ending(), "EMPTY");
}

#[tokio::test]
async fn the_probe_fails_a_database_that_works_only_in_part() {
    let server = Server::start(|asked, _| match asked.path.as_str() {
        "/pubmed/efetch.fcgi" => Answer::new(200, "text/html", "<html/>"),
        "/pubmed/esummary.fcgi" => {
            Answer::json(200, json!({"result": {"7000002": {"title": "Old"}}}))
        }
        _ => found(asked),
    })
    .await;
    let probes = lookups(server.settings()).probe().await;
    let failures = Vec::from_iter(probes.into_iter().filter_map(|probe| probe.result.err()));
    assert_eq!(failures.len(), 1);
    assert!(failures[0].message.starts_with("The abstracts are missing"));
}

#[tokio::test]
async fn pubmed_hits_that_cannot_be_read_are_not_nothing() {
    let server =
        Server::start(|asked, before| if before == 0 { found(asked) } else { papers("") }).await;
    assert_eq!(server.ask("pubmed_search", "widgets").await.ending(), "UNEXPECTED_SHAPE");
}

#[tokio::test]
async fn opentargets_prefers_the_exact_name_and_the_most_advanced_drugs() {
    let server = Server::start(|_, before| {
        let hit = |id, name| json!({"id": id, "entity": "disease", "name": name});
        let drug = |stage, id| json!({"maxClinicalStage": stage, "drug": {"id": id}});
        let unidentified = json!({"maxClinicalStage": "APPROVAL", "drug": null});
        let rows = [drug("PHASE_1", "CHEMBL1"), unidentified, drug("APPROVAL", "CHEMBL2"), drug("PHASE_3", "CHEMBL3")];
        let data = match before {
            0 => json!({"search": {"hits": [hit("MONDO_2", "rare widgetitis"), hit("MONDO_1", "widgetitis")]}}),
            _ => json!({"disease": {"id": "MONDO_1", "drugAndClinicalCandidates": {"count": 4, "rows": rows}}}),
        };
        Answer::json(200, json!({"data": data}))
    })
    .await;
    let arguments = json!({"query": "Widgetitis", "kind": "Disease", "max_results": 2});
    let called = server.call("opentargets_lookup", arguments).await;
    assert!(server.asked()[1].body.contains(r#""id":"MONDO_1""#));
    let expected = json!({
        "total_drugs": 4,
        "drugs": [{"id": "CHEMBL2"}, {"id": "CHEMBL3"}, null],
        "other_matches": [{"id": "MONDO_2"}],
    });
    assert_holds(called.first(), expected);
}

#[tokio::test]
async fn opentargets_describes_a_drug() {
    let drug = json!({
        "id": "CHEMBL7", "name": "WIDGETINIB", "drugType": "Antibody", "maximumClinicalStage": "PHASE_2",
        "mechanismsOfAction": {"rows": [
            {"mechanismOfAction": "WDG1 inhibitor", "targets": [{"approvedSymbol": "WDG1"}]},
        ]},
        "indications": {"count": 1, "rows": [{"maxClinicalStage": "PHASE_2", "disease": {"id": "MONDO_1"}}]},
    });
    let server = Server::always(Answer::json(200, json!({"data": {"drug": drug}}))).await;
    let expected = json!({
        "type": "Antibody",
        "mechanisms": [{"mechanism": "WDG1 inhibitor", "targets": [{"symbol": "WDG1"}]}],
        "indications": [{"id": "MONDO_1", "max_stage": "PHASE_2"}],
    });
    assert_holds(server.ask("opentargets_lookup", "chembl7").await.first(), expected);
}

#[tokio::test]
async fn opentargets_warns_that_an_unknown_id_may_have_moved() {
    let server = Server::always(Answer::json(200, json!({"data": {"disease": null}}))).await;
    let called = server.ask("opentargets_lookup", "EFO:0000001").await;
    assert!(called.ending() == "EMPTY" && called.text.contains("by name"));
    assert!(server.asked()[0].body.contains("EFO_0000001"));
}

#[tokio::test]
async fn reactome_drops_what_a_loosened_search_adds() {
    let entries = [
        pathway_hit("R-MMU-1", "Pathway", "Mus musculus"),
        pathway_hit("R-HSA-3", "Protein", "Homo sapiens"),
    ];
    let server =
        Server::always(Answer::json(200, json!({"results": [{"entries": entries}]}))).await;
    assert_eq!(server.ask("reactome_lookup", "widget").await.ending(), "EMPTY");
    assert_eq!(server.asked()[0].parameter("Force filters").unwrap(), "true");
    let in_mouse =
        server.call("reactome_lookup", json!({"query": "widget", "organism": 10090})).await;
    assert_eq!(in_mouse.first()["id"], "R-MMU-1");
}

#[tokio::test]
async fn reactome_reads_one_pathway() {
    let server = Server::start(|asked, _| match asked.path.ends_with("/data/query/R-HSA-1") {
        true => {
            let steps = json!([17, {"stId": "R-HSA-2", "displayName": "Binding", "schemaClass": "Reaction"}]);
            let summation = [json!({"text": "First.<p>Second."})];
            let pathway = json!({
                "stId": "R-HSA-1", "displayName": "Repair",
                "summation": summation, "hasEvent": steps,
            });
            Answer::json(200, pathway)
        }
        false => Answer::json(404, json!({"messages": ["Id: R-HSA-9 has not been found in the System"]})),
    })
    .await;
    let expected =
        json!({"summary": "First. Second.", "steps": [{"id": "R-HSA-2", "type": "Reaction"}]});
    assert_holds(server.ask("reactome_lookup", "R-HSA-1.4").await.first(), expected);
    assert_eq!(server.ask("reactome_lookup", "R-HSA-9").await.ending(), "EMPTY");
}

#[tokio::test]
async fn a_body_is_bounded_and_says_what_it_left_out() {
    let pathway = json!({"stId": "R-HSA-1", "displayName": "long name ".repeat(200)});
    let server = Server::always(Answer::json(200, json!(vec![pathway; 150]))).await;
    let called = server.ask("reactome_lookup", "Q00001").await;
    assert!(called.text.len() < 34_000 && called.first()["name"].as_str().unwrap().ends_with('…'));
    assert!(called.body["total"] == 150 && called.body["left_out_for_size"].is_u64());
}
