use super::*;

#[test]
fn credentials_are_hidden_and_the_rest_is_kept() {
    let masker = Masker::default();
    assert_eq!(
        masker.url("https://a:b@x.test/p?q=1&api_key=k#access_token=t"),
        "https://a:***@x.test/p?q=1&api_key=***#access_token=***"
    );
    assert_eq!(masker.header("Cookie", "a=1; b=2"), "a=***; b=***");
    assert_eq!(masker.header("Set-Cookie", "a=1; Path=/\nb=2"), "a=***; Path=/\nb=***");
    assert_eq!(masker.header("Authorization", "Bearer x"), MASK);
    assert_eq!(masker.header("Accept", "*/*"), "*/*");
    assert_eq!(
        masker.body(r#"{"user":{"Password":"x"},"total_tokens":7}"#),
        r#"{"user":{"Password":"***"},"total_tokens":7}"#
    );
    assert_eq!(masker.body("sku=7&user%5Bpassword%5D=x"), "sku=7&user%5Bpassword%5D=***");
    for body in [
        r#"data={"token":"§"}"#,
        r#"{"d":"{\"token\":\"§\"}"}"#,
        r#"[{"name":"password","value":"§"}]"#,
        "pass1=§&_csrf=§&пароль=§&密码=§",
    ] {
        let shown = masker.body(&body.replace('§', "hush"));
        assert!(shown.contains(MASK) && !shown.contains("hush"), "{shown}");
    }
    let multipart = "--b\r\nContent-Disposition: form-data; name=\"pwd\"\r\n\r\nx\r\n--b--";
    assert_eq!(masker.body(multipart), multipart.replace("\nx", "\n***"));
}

#[test]
fn keys_are_hidden_wherever_an_address_has_them() {
    let masker = Masker::default();
    for (address, is_hidden_for_page) in [
        ("/p?v=1&key=§&q=2", false),
        ("/p?sig=§#top", false),
        ("/reset?token=§", false),
        ("/p?PHPSESSID=§", true),
        ("/cart;jsessionid=§?step=2", true),
        ("/cb#access_token=§&state=s", true),
        ("/#/map?api-key=§", true),
    ] {
        let url = |key| format!("https://x.test{}", address.replace('§', key));
        for key in ["AIzaFAKE111", "AbcdefghijKlmnopqrstuv"] {
            assert_eq!(masker.url(&url(key)), url(MASK));
            assert_eq!(masker.location(&url(key)), url(if is_hidden_for_page { MASK } else { key }));
            assert_eq!(
                masker.message(&format!("at '{}' from", url(key))),
                format!("at '{}' from", url(MASK))
            );
        }
    }
    assert_eq!(masker.url("https://x.test/in?to=%2Fp%3Ftoken%3Dt&a=1"), "https://x.test/in?to=***&a=1");
    let plain = "https://x.test/a;b=c?key=PROJ-12&code=ru&to=%2Fp%3Fq%3D1#a#b";
    assert_eq!(masker.url(plain), plain);
}

#[test]
fn a_typed_password_is_hidden_under_any_name() {
    let mut masker = Masker::default();
    masker.learn("open sesame");
    assert_eq!(masker.location("http://x.test/?p=open+sesame&token=t"), "http://x.test/?p=***&token=t");
}

fn having_typed(password: &str) -> Masker {
    let mut masker = Masker::default();
    masker.learn(password);
    masker
}

/// Bodies in which `§` is the whole value of a field with a harmless name.
const FIELDS: &[&str] = &[
    "<?xml version=\"1.0\"?>\n<s:Envelope><s:Body><u>ann</u><k>§</k></s:Body></s:Envelope>",
    "<login>\n  <k>\n    §\n  </k>\n</login>",
    "<login k=\"§\" l='§'/>",
    "<k><![CDATA[§]]></k>",
    "<m>&lt;k&gt;§&lt;/k&gt;</m>",
    "u=ann\r\nk=§\r\n",
    "u=ann&k=§&n=1",
    "j=%7B%22k%22%3A%22§%22%7D",
    "{\"u\":\"ann\"}\n{\"k\":\"§\"}\n",
    "---\nuser:\n  k: §\n  old:\n    - §\n",
    "mutation {\n  login(u: \"ann\", k: \"§\") { id }\n}",
    r#"{"query":"mutation { login(k: \"§\") }"}"#,
    "--b\r\nContent-Disposition: form-data; name=\"doc\"\r\n\r\n<k>§</k>\r\n--b--\r\n",
    "--b\nContent-Disposition: form-data; name=\"k\"\n\n§\n--b--",
    "§",
];

#[test]
fn a_typed_password_is_hidden_in_any_body() {
    for password in ["a", "123", "admin", "password", "sunshine", "hunter2", "пароль-Ёж9"] {
        for body in FIELDS {
            assert_eq!(having_typed(password).body(&body.replace('§', password)), body.replace('§', MASK));
        }
    }
}

#[test]
fn a_typed_password_is_hidden_in_each_spelling() {
    let masker = having_typed("R&D's <é> \"1\"]]>");
    for (body, spelling) in [
        ("<k>§</k>", "R&amp;D&apos;s &lt;&#233;&gt; &quot;1&quot;]]&gt;"),
        ("<k><![CDATA[§]]></k>", "R&D's <é> \"1\"]]]]><![CDATA[>"),
        ("u: ann\nk: '§'\n", "R&D''s <é> \"1\"]]>"),
        ("{}\n{\"k\":\"was § then\"}", r#"R\u0026D's <\u00e9> \"1\"]]>"#),
        ("next=%2Fin%3Fk%3D§", "R%2526D%2527s%2B%253C%25C3%25A9%253E%2B%25221%2522%255D%255D%253E"),
        ("password=§", "R&D's <é> \"1\"]]>"),
        ("{\"§\":1}", r#"R&D'S <É> \"1\"]]>"#),
    ] {
        assert_eq!(masker.body(&body.replace('§', spelling)), body.replace('§', MASK));
    }
    assert_eq!(having_typed("4711").body(r#"{"k":4711,"n":47110}"#), r#"{"k":"***","n":47110}"#);
}

#[test]
fn the_rarer_a_password_the_more_places_it_is_hidden_in() {
    let text = "Was § then.\nline\\n§ 是§了 x§y";
    for (password, shown) in [
        ("admin", text),
        ("sunshine", "Was *** then.\nline\\n*** 是***了 x§y"),
        ("tulip-4471", "Was *** then.\nline\\n*** 是***了 x***y"),
    ] {
        assert_eq!(having_typed(password).body(&text.replace('§', password)), shown.replace('§', password));
    }
}

#[test]
fn a_common_password_leaves_other_words_whole() {
    for body in [
        "<p>Ask a member of the <a href=\"/admin/123/a\">admin team</a> for a password.</p>",
        "An administrator has 1234 passwords,\nand a room at 123 Main Street.",
        r#"{"a": 123, "admin": "a banana", "v": 1.123}"#,
        "{\"a\":123}\n{\"admin\":true}",
        "function f(a) {\n  const b = a, admin = g(b, a, 123);\n}",
        "<admin><a>x</a></admin>",
    ] {
        for password in ["a", "123", "admin", "password"] {
            assert_eq!(having_typed(password).body(body), body, "{password}");
        }
    }
}

#[test]
fn fields_named_like_credentials_are_hidden_in_xml_and_lines() {
    for body in [
        "<w:UsernameToken xmlns:token=\"u\"><w:Name>ann</w:Name><w:Password Type=\"t\">§</w:Password></w:UsernameToken>",
        "<login user='ann' apiKey = '§' total_tokens='7'/><token/><n>1</n>",
        "<c><add key=\"ApiKey\" value=\"§\"/><field name=\"pwd\">§</field><field name=\"u\">ann</field></c>",
        "<form><password>§</password></form>",
        "<a1><secret>§",
        "user=ann\r\npassword=§\r\n",
        "user=ann&token=§&n=1\n",
        "[db]\nuser = ann\npassword = §\n",
        "---\ncredentials:\n  - api_key: §\n    max_tokens: 7\n    use_cookies: true\n",
        "Sign-in failed for this account.\nTry again later.\npassword: §\n",
        "{\"n\": 1}\r\n{\"auth\":{\"token\":\"§\"}}\r\n",
        "event: in\ndata: {\"token\":\"§\"}\n\n",
        "--b\r\nContent-Disposition: form-data; name=\"meta\"\r\n\r\n{\"token\":\"§\"}\r\n--b--",
    ] {
        assert_eq!(Masker::default().body(&body.replace('§', "hush")), body.replace('§', MASK));
    }
    for (body, shown) in [
        ("<r><pin><![CDATA[a</b]]></pin></r>", "<r><pin>***</pin></r>"),
        ("Host: a\nAuthorization: Bearer b\n", "Host: a\nAuthorization: ***\n"),
        ("private_key: |\n  a\n  b\n  c\npassphrase: d e\n", "private_key: ***\npassphrase: ***\n"),
    ] {
        assert_eq!(Masker::default().body(body), shown);
    }
}

#[test]
fn pages_scripts_and_prose_are_kept() {
    for body in [
        "<!doctype html>\n<html><cookie-notice data-cookie-text=\"Hi\">We bake.</cookie-notice>\n\
         <input type=\"password\" name=\"password\">\nPassword: required\n\
         <script>send('<token>' + token + '</token>')</script>",
        "<div data-password-rules=\"long\"><label name=\"password\">Password</label></div>",
        "const o = {\n  token: getToken(),\n  password: form.password,\n};\nsecret = o.token;\n",
        "token = read()\nprint(token)\n",
        "def read(self):\n    self.token = None\n    return send(\n        token=self.token,\n        n=1\n",
        ".token:hover {\n  --token-color: red;\n}\n",
        "Keep it safe.\nPassword: choose one that is long.\nThe token=value form is old.\n",
    ] {
        assert_eq!(Masker::default().body(body), body);
    }
}
