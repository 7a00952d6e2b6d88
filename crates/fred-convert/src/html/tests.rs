use encoding_rs::ISO_8859_15;

use crate::{ConvertError, Format, convert};

#[track_caller]
fn check(html: &str, expected: &str) {
    assert_eq!(convert(Format::Html, html.as_bytes()).unwrap().markdown.trim_end(), expected);
}

#[test]
fn structure_and_emphasis_are_kept() {
    check(
        "<h2>Tea &amp; <b>cake</b></h2><p>One\n  <em>two </em>three<br>10<sup>3</sup> <code>a*b</code>\
         <blockquote><p>Said<p>twice</blockquote><pre>\nif a &lt; b:\n  go()</pre>",
        "## Tea & cake\n\nOne *two* three\n10³ `a*b`\n\n> Said\n>\n> twice\n\n```\nif a < b:\n  go()\n```",
    );
}

#[test]
fn lists_nest_without_end_tags() {
    check(
        "<ol start=3><li>Three<ul><li>a<li>b</ul><li>Four</li><ol type=a><li>deep</ol></ol>",
        "3. Three\n   - a\n   - b\n4. Four\n   - a. deep",
    );
}

#[test]
fn what_a_visitor_does_not_read_is_left_out() {
    let menu = "<li><a href=/x>Menu</a>".repeat(8);
    check(
        &format!(
            "<head><style>p {{}}</style><script>if (a<b) alert('<p>x')</script></head><nav>Home</nav>\
             <header><ul>{menu}</ul></header><p hidden>no<p style='DISPLAY: none'>no</p>\
             <svg><text>no</text></svg><!-- no -->Kept"
        ),
        "Kept",
    );
}

#[test]
fn only_safe_absolute_links_keep_their_address() {
    check(
        "<a href='https://a.example/x (1)'>web</a> <a href=/y>near</a> <a href=javascript:f()>run</a>\
         <img src='https://a.example/i.png' alt='A duck'>",
        "[web](https://a.example/x%20%281%29) near run A duck",
    );
}

#[test]
fn merged_cells_appear_once_and_keep_the_columns_aligned() {
    check(
        "<table><caption>Stock</caption><tr><th rowspan=2>Item<th colspan=2>Count\
         <tr><td>in<td>out<tr><td>a|b<td><p>1<p>or 2<td>3</table>",
        "Stock\n\n| Item | Count |  |\n| --- | --- | --- |\n|  | in | out |\n| a\\|b | 1 or 2 | 3 |",
    );
}

#[test]
fn tables_that_lay_out_a_page_are_unwrapped() {
    check("<table><tr><td>Side<td><h1>News</h1>Body</table>", "Side\n\n# News\n\nBody");
    check("<table>Stray<tr><td>a<td>b</table>", "Stray\n\na\n\nb");
}

#[test]
fn code_cannot_forge_an_anchor() {
    check("<pre>&lt;!-- page 2 --></pre>", "```\n <!-- page 2 -->\n```");
}

#[test]
fn deep_nesting_keeps_its_text() {
    check(&format!("{}<script>no</script>Deep", "<div><span>".repeat(5000)), "Deep");
}

#[test]
fn the_declared_encoding_counts_unless_the_bytes_are_unicode() {
    let html = "<meta http-equiv=content-type content='text/html; charset=iso-8859-15'>\
                <title> Prix\n net </title>15 €";
    for bytes in [html.as_bytes(), &ISO_8859_15.encode(html).0] {
        let converted = convert(Format::Html, bytes).unwrap();
        assert_eq!(converted.markdown, "15 €\n");
        assert_eq!(converted.title.unwrap(), "Prix net");
    }
}

#[test]
fn a_page_of_scripts_has_no_text() {
    assert_eq!(
        convert(Format::Html, b"<div></div><script>app()</script>"),
        Err(ConvertError::NoText)
    );
}
