//! Tests of the source analysis that precedes compilation.

use super::java_outline::JavaOutline;

#[test]
fn outline_finds_file_class_and_main_class() {
    const MAIN: &str = "public static void main(String[] a) { }";
    for (text, expected_file_class, expected_main_class) in [
        ("public class Main { MAIN }", "Main", "Main"),
        ("package a.b ; class A { } final public class B { MAIN }", "B", "a.b.B"),
        ("class Reader { public int x; } class sol { MAIN }", "sol", "sol"),
        ("public class A { static class B { MAIN } }", "A", "A$B"),
        ("class Helper { MAIN } public class A { MAIN }", "A", "A"),
        ("class Helper { MAIN } class Main { MAIN }", "sol", "Main"),
        ("// public class X {\n/* class Y { */ class A { char c = '{'; MAIN }", "sol", "A"),
        (r#"class A { String s = "\"}"; Object o = A.class; MAIN }"#, "sol", "A"),
        ("void main() { }", "_sol", "_sol"),
        ("public class sol { MAIN } int f() { } void main() { }", "_sol", "_sol"),
        ("this is not Java }", "sol", "sol"),
    ] {
        let outline = JavaOutline::from_source(&text.replace("MAIN", MAIN));
        assert_eq!(
            (&*outline.get_file_class("sol"), &*outline.get_main_class("sol")),
            (expected_file_class, expected_main_class),
            "{text}"
        );
    }
}
