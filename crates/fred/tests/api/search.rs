use serde_json::json;

use crate::support::{Site, each};

#[tokio::test]
async fn policies_and_filters_narrow_as_they_say() {
    let site = Site::new().await;
    let server = site.serve().await;
    let lines = server
        .upload(&[
            ("a.md", "Employees who fall sick must send a note from their doctor."),
            ("b.md", "The printer on the second floor is out of order."),
            ("c.md", "Les employés malades préviennent l'équipe avant neuf heures et envoient un certificat."),
            ("d.md", "Requirement EXG-042: backups are encrypted."),
            ("e.md", "Requirement EXG-043: requirement reviews happen yearly, see annex 042."),
        ])
        .await;
    let first = async |question, policy| {
        let hits = server.search(json!({ "question": question, "search_policy": policy, "top_k": 1, "document_uids": [] })).await;
        each(&hits, "/file_name").concat()
    };
    assert_eq!(first("medical certificate when ill", "semantic").await, "a.md");
    assert_eq!(first("broken copier", "hybrid").await, "b.md");
    assert_eq!(first("broken printer", "strict").await, "");
    assert_eq!(first("Which floors have printers?", "strict").await, "b.md");
    assert_eq!(first("equipe employe malade", "hybrid").await, "c.md");
    assert_eq!(first("requirement exg-042", "hybrid").await, "d.md");

    let chosen = server
        .search(json!({ "question": "printer", "document_uids": [lines[0]["document_uid"]] }))
        .await;
    assert_eq!(each(&chosen, "/file_name"), ["a.md"]);
    assert!(
        server
            .search(json!({ "question": "printer", "include_corpus_scope": false }))
            .await
            .is_empty()
    );
    for odd in ["\"(AND* text:[", "😀", "the"] {
        assert!(!server.search(json!({ "question": odd })).await.is_empty(), "{odd}");
    }
    for (bad, field) in [
        (json!({ "question": " " }), "question"),
        (json!({ "question": "x", "top_k": 101 }), "top_k"),
        (json!({ "question": "x", "search_policy": "best" }), "search_policy"),
    ] {
        let (status, reply) = server.post("~/vector/search", bad).await;
        assert_eq!((status, &reply["detail"][0]["loc"]), (422, &json!(["body", field])));
    }
}

#[tokio::test]
async fn a_hit_points_at_its_page_section_and_span() {
    let filler = "The café opens early and the staff like it 😀. ".repeat(45);
    let text = format!(
        "<!-- page 1 -->\n# Site\n{filler}\n<!-- page 2 -->\n## Safety\n{filler}The fire extinguisher is behind reception. {filler}"
    );
    for site in [Site::new().await, Site::without_embedder().await] {
        let server = site.serve().await;
        let id = server.add("guides/site.md", &text).await;
        let hit =
            server.search(json!({ "question": "Where is the fire extinguisher?" })).await.remove(0);
        assert_eq!(
            [
                &hit["file_name"],
                &hit["page"],
                &hit["section"],
                &hit["tag_full_paths"],
                &hit["rank"]
            ],
            [&json!("site.md"), &json!(2), &json!("Site > Safety"), &json!(["guides"]), &json!(1)]
        );

        let markdown = server.get(&format!("~/markdown/{id}")).await;
        let [start, end] =
            ["start", "end"].map(|edge| hit["highlight"][edge].as_u64().unwrap() as usize);
        let span: String =
            markdown["content"].as_str().unwrap().chars().take(end).skip(start).collect();
        assert_eq!(hit["highlight"]["text"], span);
        assert!(span.contains("extinguisher") && span.len() < 1500, "{span}");
    }
}

#[tokio::test]
async fn a_score_tells_nothing_of_another_teams_words() {
    let site = Site::without_embedder().await;
    let server = site.serve().await;
    site.set_role("lab", Some("team_editor")).await;
    server
        .upload(&[("a.md", "Mango trees."), ("b.md", "Apple trees grow tall."), ("c.md", "Trees.")])
        .await;
    let scores = async || {
        let hits = server.search(json!({ "question": "mango apple trees" })).await;
        Vec::from_iter(hits.iter().map(|hit| (hit["file_name"].clone(), hit["score"].clone())))
    };
    let before = scores().await;
    server
        .upload_to("lab", &[("d.md", "Mango, mango and more mango."), ("e.md", "A mango.")])
        .await;
    assert_eq!((scores().await, before.len()), (before, 3));
}
