use serde_json::Value;

use crate::support::{MockModel, Output, Site, each};

async fn site_with_notes() -> Site {
    let site = Site::new().await;
    site.write("notes/parking.txt", "A parking permit costs 14 euros a month.");
    site.write(
        "notes/food/canteen \"été\" 100%.MD",
        "# Canteen\nLunch is served at noon.\u{1b}[2J",
    );
    site.write("notes/.git/config.txt", "hidden");
    site
}

fn sorted_lines(output: &Output) -> Vec<&str> {
    let mut lines: Vec<_> = output.stdout.lines().collect();
    lines.sort_unstable();
    lines
}

#[tokio::test]
async fn add_search_and_ask_work_with_and_without_a_server() {
    for is_serving in [false, true] {
        let site = site_with_notes().await;
        let _server = if is_serving { Some(site.serve().await) } else { None };

        let added = site.run(&["add", "notes", "--folder", "site"]).await;
        assert_eq!(
            sorted_lines(&added),
            ["added     notes/food/canteen \"été\" 100%.MD", "added     notes/parking.txt"]
        );
        assert_eq!((added.code, &*added.stderr), (0, "2 added\n"));

        let found = site.run(&["search", "midday", "meal", "--top-k", "1"]).await;
        assert!(
            found.stdout.starts_with("1. site/notes/food/canteen \"été\" 100%.MD, Canteen"),
            "{found:?}"
        );
        assert!(!found.stdout.contains('\u{1b}'));

        site.write("notes/parking.txt", "A parking permit costs 19 euros a month.");
        assert_eq!(
            site.run(&["add", "notes/", "--folder", "site"]).await.stderr,
            "1 replaced, 1 unchanged\n"
        );
        let answer = site.run(&["ask", "What does a parking permit cost?"]).await.stdout;
        assert!(answer.contains("19 euros a month. [1]") && !answer.contains("14"), "{answer}");
        assert!(answer.ends_with("Sources:\n  [1] site/notes/parking.txt\n"), "{answer}");
    }
}

#[tokio::test]
async fn json_output_and_url_reach_a_server_elsewhere() {
    let model = MockModel::start().await;
    let remote = Site::new().await.with_model(&model.url);
    let server = remote.serve().await;
    let site = site_with_notes().await;
    let run = async |arguments: &[&str]| {
        let output = site.run(&[arguments, &["--json", "--url", &server.url]].concat()).await;
        (
            output.code,
            output
                .stdout
                .lines()
                .map(|line| serde_json::from_str(line).unwrap())
                .collect::<Vec<Value>>(),
        )
    };
    assert_eq!(each(&run(&["add", "notes"]).await.1, "/outcome"), ["added", "added"]);
    assert_eq!(run(&["search", "permit"]).await.1[0][0]["file_name"], "parking.txt");
    assert_eq!(each(&run(&["ask", "permit"]).await.1, "/content"), ["It is so [1]."]);
    let (code, lines) = run(&["ask", "permit !cut"]).await;
    assert_eq!((code, each(&lines, "/kind")), (1, vec!["execution_error"]));
    assert_eq!(
        run(&["ask", "permit", "--model-url", &model.url, "--model", "another"]).await,
        (1, vec![])
    );
    assert!(!site.path("data").exists());
}

#[tokio::test]
async fn commands_that_start_together_share_one_server() {
    let site = Site::new().await;
    let names = ["a.md", "b.md", "c.md", "d.md"];
    names.iter().for_each(|name| site.write(name, name.repeat(50)));
    for output in
        futures_util::future::join_all(names.map(async |name| site.run(&["add", name]).await)).await
    {
        assert!(output.code == 0 && output.stderr.starts_with("1 added\n"), "{output:?}");
    }
}

#[tokio::test]
async fn each_file_that_cannot_be_added_fails_alone_and_says_why() {
    let site = Site::new().await;
    for (name, content) in [
        ("a/good.md", "Fine."),
        ("b/good.md", "Other."),
        ("a/broken.pdf", "%PDF-1.7"),
        ("a/tool.exe", "MZ"),
    ] {
        site.write(name, content);
    }
    std::os::unix::fs::symlink(site.path("b/good.md"), site.path("a/link.md")).unwrap();
    let output = site.run(&["add", "a", "a/good.md", "a/good.md", "b/good.md"]).await;
    assert_eq!((output.code, &*output.stderr), (1, "2 added, 4 failed\n"), "{output:?}");
    for reason in [
        "a/broken.pdf: ",
        "a/tool.exe: ",
        "a/link.md: links",
        "good.md: another of these files has the same name",
    ] {
        assert!(output.stdout.contains(&format!("failed    {reason}")), "{output:?}");
    }

    let missing = site.run(&["add", "b", "nowhere"]).await;
    assert!(
        missing.code == 1 && missing.stdout.is_empty() && missing.stderr.contains("nowhere"),
        "{missing:?}"
    );
    let unreachable = site.run(&["search", "x", "--url", "http://127.0.0.1:9"]).await;
    assert!(
        unreachable.code == 1 && unreachable.stderr.contains("check that it is running"),
        "{unreachable:?}"
    );
}

#[tokio::test]
async fn convert_prints_markdown_or_the_cause() {
    let site = Site::without_embedder().await;
    site.write("page.HTML", "<h1>Title</h1><p>Some text.</p><script>run()</script>");
    let converted = site.run(&["convert", "page.HTML"]).await;
    assert_eq!((converted.code, converted.stdout.trim()), (0, "# Title\n\nSome text."));

    site.write("broken.docx", "not a zip");
    for name in ["broken.docx", "absent.txt"] {
        let failed = site.run(&["convert", name]).await;
        assert!(
            failed.code == 1
                && failed.stdout.is_empty()
                && failed.stderr.starts_with(&format!("fred: {name}: ")),
            "{failed:?}"
        );
    }
}

#[tokio::test]
async fn a_command_finishes_the_indexing_that_it_finds_and_touches_no_other_file() {
    let site = site_with_notes().await;
    site.write("data/index/mine.md", "Mine.");
    site.run(&["add", "notes"]).await;
    std::fs::remove_dir_all(site.path("data/fred.index")).unwrap();
    assert!(
        site.run(&["ask", "What does a parking permit cost?"]).await.stdout.contains("14 euros")
    );
    assert!(site.path("data/index/mine.md").exists());
    let mode =
        std::os::unix::fs::MetadataExt::mode(&site.path("data/fred.blobs").metadata().unwrap());
    assert_eq!(mode & 0o077, 0);
}

#[tokio::test]
async fn add_goes_on_when_nobody_reads_its_output() {
    let site = site_with_notes().await;
    site.write("notes/a.exe", "Refused first.");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    site.command(&["add", "notes"]).stdout(writer).status().await.unwrap();
    assert_eq!(site.sql("SELECT state FROM documents").await, ["ready", "ready"]);
}
