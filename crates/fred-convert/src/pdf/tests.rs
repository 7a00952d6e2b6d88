use crate::{ConvertError, Converted, Format, convert};

const FONTS: &str = "\
    /Plain << /Subtype /Type1 /BaseFont /Helvetica >> \
    /Bold << /Subtype /Type1 /BaseFont /Helvetica-Bold >> \
    /Code << /Subtype /Type1 /BaseFont /Courier >> \
    /Odd << /Subtype /Type1 /BaseFont /Helvetica /Encoding << /Differences [97 /g1] >> >> \
    /Bitmap << /Subtype /Type3 /FontMatrix [1 0 0 1 0 0] /FontBBox [0 0 50 99] /CharProcs << >> \
        /Encoding << /Differences [] >> /FirstChar 97 /LastChar 99 /Widths [50 50 50] >>";
const PICTURE: &str = "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q";
const PROSE: &str = "This line of ordinary text shows what the body of the page looks like.";

/// A file with a page for each content stream, and `trailer` among the entries of its trailer.
fn pdf_with(pages: &[String], trailer: &str) -> Vec<u8> {
    let kids: Vec<_> = (0..pages.len()).map(|index| format!("{} 0 R", 4 + 2 * index)).collect();
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!(
            "<< /Type /Pages /Kids [{}] /Count {} /MediaBox [0 0 600 800] \
             /Resources << /Font << {FONTS} >> >> >>",
            kids.join(" "),
            pages.len()
        ),
        "<< /Title <FEFF00C9007400E9> >>".to_owned(),
    ];
    for content in pages {
        objects
            .push(format!("<< /Type /Page /Parent 2 0 R /Contents {} 0 R >>", objects.len() + 2));
        objects.push(format!("<< /Length {} >>\nstream\n{content}\nendstream", content.len()));
    }
    let size = objects.len() + 1;
    let mut file = "%PDF-1.7\n".to_owned();
    let mut index = format!("xref\n0 {size}\n0000000000 65535 f \n");
    for (number, object) in (1..).zip(objects) {
        index += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let trailer = format!("trailer\n<< /Size {size} /Root 1 0 R /Info 3 0 R {trailer} >>");
    format!("{file}{index}{trailer}\nstartxref\n{}\n%%EOF\n", file.len()).into_bytes()
}

fn read(pages: &[String]) -> Result<Converted, ConvertError> {
    convert(Format::Pdf, &pdf_with(pages, ""))
}

/// Lines of text in a font such as "Plain 10", 12 points apart from (`x`, `y`) downward.
fn text(font: &str, x: u32, y: u32, lines: &[&str]) -> String {
    let shown: Vec<_> = lines.iter().map(|line| format!("({line}) Tj")).collect();
    format!("BT /{font} Tf 12 TL {x} {y} Td {} ET\n", shown.join(" T* "))
}

fn body(x: u32, y: u32, lines: &[&str]) -> String {
    text("Plain 10", x, y, lines)
}

#[track_caller]
fn check(content: &[String], expected: &str) {
    let markdown = read(&[content.concat()]).unwrap().markdown;
    assert_eq!(markdown, format!("<!-- page 1 -->\n\n{expected}\n"));
}

#[test]
fn size_and_weight_make_headings() {
    check(
        &[
            text("Plain 20", 50, 750, &["Report"]),
            text("Bold 10", 50, 720, &["Summary"]),
            body(50, 708, &[PROSE]),
            body(50, 680, &[PROSE]),
        ],
        &format!("# Report\n\n## Summary\n\n{PROSE}\n\n{PROSE}"),
    );
}

#[test]
fn ligatures_accents_and_broken_words_are_mended() {
    let accented = r"BT /Plain 10 Tf 50 600 Td [(caf\302) 440 (e)] TJ ET".to_owned();
    check(
        &[body(50, 700, &[r"The \256rst recommen-", "dation stands."]), accented],
        "The first recommendation stands.\n\ncafé",
    );
}

#[test]
fn gaps_part_words_but_kerning_and_tracking_do_not() {
    let shown = |font, operators| [format!("BT /{font} Tf 50 700 Td {operators} ET")];
    check(&shown("Plain 10", "[(to) -200 (p) -30 (erform)] TJ"), "to perform");
    check(&shown("Plain 10", "2 Tc (SPACED OUT) Tj"), "SPACED OUT");
    check(&shown("Bitmap 0.1", "[(ab) -3000 (c) -30000 (cab)] TJ"), "abc cab");
}

#[test]
fn text_drawn_twice_appears_once() {
    let copy = "q 1 0 0 1 0.3 0 cm ".to_owned() + &body(50, 700, &["All bold"]) + "Q";
    check(&[body(50, 700, &["All bold"]), copy], "All bold");
}

#[test]
fn columns_are_read_one_after_the_other_however_they_are_drawn() {
    let left = [
        "We set out at dawn and we",
        "took the road to the hills and",
        "did not stop at all on the",
    ];
    let right = [
        "way up there, for it was a",
        "long way to go and we had no",
        "time to lose on that fine day.",
    ];
    let expected = [left, right].concat().join(" ");
    check(&[body(50, 700, &left), body(300, 700, &right)], &expected);
    let across = |i: usize| {
        let y = 700 - 12 * i as u32;
        body(50, y, &[left[i]]) + &body(300, y, &[right[i]])
    };
    check(&[0, 1, 2].map(across), &expected);
}

#[test]
fn a_footer_drawn_first_comes_last() {
    check(&[body(50, 30, &["Footer."]), body(50, 700, &[PROSE])], &format!("{PROSE}\n\nFooter."));
}

#[test]
fn lists_and_code_keep_their_lines() {
    check(
        &[
            body(50, 700, &[PROSE, r"\267 apples", r"\267 pears", "2. Then"]),
            text("Code 10", 50, 600, &["if ripe:", "  pick(it)"]),
        ],
        &format!("{PROSE}\n\n- apples\n- pears\n2. Then\n\n```\nif ripe:\n  pick(it)\n```"),
    );
}

#[test]
fn a_ruled_table_has_its_merged_cell_once() {
    let rules = "50 640 200 75 re 50 695 m 250 695 l 50 665 m 250 665 l 150 695 m 150 640 l S\n";
    let cells = [
        body(120, 700, &["Spring stock"]),
        body(55, 682, &["Green", "tea"]),
        body(155, 682, &["12"]),
        body(55, 650, &["Coffee"]) + &body(155, 650, &["7"]),
    ];
    check(
        &[rules.to_owned(), cells.concat()],
        "| Spring stock |  |\n| --- | --- |\n| Green tea | 12 |\n| Coffee | 7 |",
    );
}

#[test]
fn aligned_cells_are_a_table_without_rules() {
    let cells = [
        body(50, 700, &["Item"]) + &body(150, 700, &["Origin"]) + &body(250, 700, &["Count"]),
        body(50, 685, &["Green", "tea"]) + &body(150, 685, &["Japan"]) + &body(250, 685, &["12"]),
        body(50, 658, &["Coffee"]) + &body(250, 658, &["7"]),
    ];
    check(
        &cells,
        "| Item | Origin | Count |\n| --- | --- | --- |\n| Green tea | Japan | 12 |\n| Coffee |  | 7 |",
    );
}

#[test]
fn turned_text_and_the_hidden_text_of_a_scan_are_read() {
    check(
        &["0 1 -1 0 600 0 cm ".to_owned(), body(50, 500, &["Turned on", "its side"])],
        "Turned on its side",
    );
    check(&[format!("{PICTURE} 3 Tr "), body(50, 700, &["Recognised"])], "Recognised");
}

#[test]
fn every_page_has_its_anchor_and_what_is_missing_is_reported() {
    let last = body(50, 700, &["Last"]) + &text("Odd 10", 50, 600, &["a"]);
    let converted = read(&[PICTURE.into(), PICTURE.into(), String::new(), last]).unwrap();
    let expected = Converted {
        markdown:
            "<!-- page 1 -->\n\n<!-- page 2 -->\n\n<!-- page 3 -->\n\n<!-- page 4 -->\n\nLast\n"
                .into(),
        title: Some("Été".into()),
        page_count: Some(4),
        warnings: vec![
            "pages 1-2: no text layer, only pictures".into(),
            "page 3: no text".into(),
            "page 4: characters left out, since their font does not name them".into(),
        ],
    };
    assert_eq!(converted, expected);
}

#[test]
fn a_file_without_text_says_why() {
    assert_eq!(read(&[PICTURE.into()]), Err(ConvertError::NoTextLayer));
    assert_eq!(read(&[String::new()]), Err(ConvertError::NoText));
    assert_eq!(read(&[text("Odd 10", 50, 700, &["aaa"])]), Err(ConvertError::UnreadableFonts));
    assert_eq!(
        convert(Format::Pdf, b"<html>Sign in</html>"),
        Err(ConvertError::Damaged(Format::Pdf))
    );
}

#[test]
fn a_file_cut_short_gives_what_is_left_and_says_so() {
    let file = pdf_with(&[body(50, 700, &["Saved"])], "");
    let converted = convert(Format::Pdf, &file[..file.len() - 20]).unwrap();
    assert_eq!(converted.markdown, "<!-- page 1 -->\n\nSaved\n");
    assert_eq!(converted.warnings, ["the file is cut short, so pages may be missing"]);
}

#[test]
fn an_encrypted_file_needs_a_password() {
    let hash = "ab".repeat(32);
    let trailer = format!(
        "/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{hash}> /U <{hash}> >>"
    );
    let error = convert(Format::Pdf, &pdf_with(&[String::new()], &trailer)).unwrap_err();
    assert_eq!(error, ConvertError::NeedsPassword);
    assert!(error.to_string().contains("password"));
}
