//! Links ES modules into one expression, since an isolated world has nowhere to import from.
//!
//! Each module becomes a function that returns its exports. The source is read by lines, as Prettier lays it
//! out, and only these forms are taken:
//!
//! - `import { a, b } from "./name.js";`, with no cycles
//! - `export` before `const`, `function`, `function*` or `async function`
//!
//! An import is a copy, so `export let` is refused. So is a string that spans lines, which makes it safe to
//! drop indentation and the comments that begin a line.

pub struct Module {
    /// The file's name without `.js`.
    pub name: &'static str,
    pub source: &'static str,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum LinkError {
    #[error("there is no module {0}")]
    NoModule(&'static str),
    #[error("{module} does not export {name}")]
    NoExport { module: &'static str, name: &'static str },
    #[error("the imports form a cycle: {}", .0.join(" > "))]
    Cycle(Vec<&'static str>),
    #[error("{module} has a form that cannot be linked: {line}")]
    Unsupported { module: &'static str, line: &'static str },
}

pub struct Linked {
    /// An expression that runs the entry after all that it imports, and gives the helper.
    pub core: String,
    pub parts: Vec<Part>,
}

pub struct Part {
    pub exports: Vec<&'static str>,
    /// A function of the helper, which adds the exports to its `methods`. No module is run a second time.
    pub source: String,
}

/// The helper is the export `name` of `entry`. Each of `parts` brings the modules that the core lacks.
pub fn link(
    modules: &[Module],
    entry: &'static str,
    name: &'static str,
    parts: &[&'static str],
) -> Result<Linked, LinkError> {
    let mut core = Linker { modules, path: Vec::new(), linked: Vec::new(), output: String::new() };
    core.require(&Import { module: entry, names: vec![name] })?;
    let link_part = |&part: &&'static str| {
        let mut linker =
            Linker { modules, path: Vec::new(), linked: core.linked.clone(), output: String::new() };
        let exports = linker.add(part)?;
        let source = format!(
            "(helper) => {{ \"use strict\"; const $ = helper.modules;\n{}Object.assign(helper.methods, $.{part}); }}",
            linker.output
        );
        Ok(Part { exports, source })
    };
    Ok(Linked {
        parts: parts.iter().map(link_part).collect::<Result<_, _>>()?,
        core: format!(
            "(() => {{ \"use strict\"; const $ = Object.create(null);\n{}return Object.assign($.{entry}.{name}, {{ modules: $ }}); }})()",
            core.output
        ),
    })
}

struct Import {
    module: &'static str,
    names: Vec<&'static str>,
}

#[derive(Default)]
struct Parsed {
    imports: Vec<Import>,
    exports: Vec<&'static str>,
    body: Vec<&'static str>,
}

struct Linker<'a> {
    modules: &'a [Module],
    /// The modules whose imports are being linked, outermost first.
    path: Vec<&'static str>,
    /// The modules in `output`, each with its exports.
    linked: Vec<(&'static str, Vec<&'static str>)>,
    output: String,
}

impl Linker<'_> {
    fn require(&mut self, import: &Import) -> Result<(), LinkError> {
        let module = import.module;
        let exports = match self.linked.iter().find(|(name, _)| *name == module) {
            Some((_, exports)) => exports.clone(),
            None => self.add(module)?,
        };
        let missing = import.names.iter().find(|name| !exports.contains(name));
        missing.map_or(Ok(()), |name| Err(LinkError::NoExport { module, name }))
    }

    /// Gives the module's exports.
    fn add(&mut self, name: &'static str) -> Result<Vec<&'static str>, LinkError> {
        if self.path.contains(&name) {
            return Err(LinkError::Cycle([&self.path[..], &[name]].concat()));
        }
        let module =
            self.modules.iter().find(|module| module.name == name).ok_or(LinkError::NoModule(name))?;
        let Parsed { imports, exports, body } =
            parse(module.source).map_err(|line| LinkError::Unsupported { module: name, line })?;
        self.path.push(name);
        imports.iter().try_for_each(|import| self.require(import))?;
        self.path.pop();
        self.output += &format!("$.{name} ??= (() => {{\n");
        for Import { module, names } in imports {
            self.output += &format!("const {{{}}} = $.{module};\n", names.join(","));
        }
        self.output += &format!("{}\nreturn {{{}}}; }})();\n", body.join("\n"), exports.join(","));
        self.linked.push((name, exports.clone()));
        Ok(exports)
    }
}

/// Fails with the line that it does not take.
fn parse(source: &'static str) -> Result<Parsed, &'static str> {
    let mut parsed = Parsed::default();
    let mut rest = source.trim_start();
    while let Some(line) = rest.lines().next().map(str::trim_end) {
        rest = if line.starts_with("//") {
            &rest[line.len()..]
        } else if let Some(comment) = rest.strip_prefix("/*") {
            comment.split_once("*/").ok_or(line)?.1
        } else if leading_name(line) == "import" {
            let (statement, after) = rest.split_once(';').ok_or(line)?;
            parsed.imports.push(parse_import(statement).ok_or(line)?);
            after
        } else if runs_on(line) {
            return Err(line);
        } else if leading_name(line) == "export" {
            let declaration = line["export".len()..].trim_start();
            parsed.exports.push(declared_name(declaration).ok_or(line)?);
            parsed.body.push(declaration);
            &rest[line.len()..]
        } else {
            parsed.body.push(line);
            &rest[line.len()..]
        }
        .trim_start();
    }
    Ok(parsed)
}

fn parse_import(statement: &'static str) -> Option<Import> {
    let (names, path) = statement.strip_prefix("import {")?.split_once("} from \"./")?;
    let module = path.strip_suffix(".js\"")?;
    let names: Vec<_> = names.split(',').map(str::trim).filter(|name| !name.is_empty()).collect();
    let is_plain = names.iter().chain([&module]).all(|name| leading_name(name) == *name);
    is_plain.then_some(Import { module, names })
}

fn declared_name(declaration: &str) -> Option<&str> {
    let keywords = ["const ", "function ", "function* ", "async function "];
    let rest = keywords.iter().find_map(|keyword| declaration.strip_prefix(keyword))?;
    Some(leading_name(rest)).filter(|name| !name.is_empty())
}

fn leading_name(text: &str) -> &str {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or_default()
}

/// Whether a string or a comment may go on in the next line.
fn runs_on(line: &str) -> bool {
    let opens_comment = line.rsplit_once("/*").is_some_and(|(_, after)| !after.contains("*/"));
    opens_comment || line.matches('`').count() % 2 == 1 || line.ends_with('\\')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn linked(files: &[(&'static str, &'static str)]) -> Result<String, LinkError> {
        let modules: Vec<_> = files.iter().map(|&(name, source)| Module { name, source }).collect();
        Ok(link(&modules, "main", "run", &[])?.core)
    }

    #[test]
    fn each_module_gets_one_scope_after_those_that_it_imports() {
        let output = linked(&[
            (
                "main",
                "import { b } from \"./b.js\";\nimport {\n  a,\n  all,\n} from \"./a.js\";\nexport const run = b;",
            ),
            ("b", "import { a } from \"./a.js\";\nexport async function b() {}"),
            ("a", "let own;\nexport function a() {}\nexport function* all() {}"),
            ("unused", "export const unused = 1;"),
        ]);
        let wanted = [
            "(() => { \"use strict\"; const $ = Object.create(null);",
            "$.a ??= (() => {\nlet own;\nfunction a() {}\nfunction* all() {}\nreturn {a,all}; })();",
            "$.b ??= (() => {\nconst {a} = $.a;\nasync function b() {}\nreturn {b}; })();",
            "$.main ??= (() => {\nconst {b} = $.b;\nconst {a,all} = $.a;\nconst run = b;\nreturn {run}; })();",
            "return Object.assign($.main.run, { modules: $ }); })()",
        ];
        assert_eq!(output.unwrap(), wanted.join("\n"));
    }

    #[test]
    fn only_indentation_and_comments_that_begin_a_line_are_dropped() {
        let source = "// A `note\r\n/**\r\n * export const no = 1;\r\n */\r\nexport const run =\r\n\r\n  \
            /** @type {X} */ (a)\r\n  * 2 + \"http://x  /* y */\"; // kept\r\nexported(`${important}`);";
        let body = "{\nconst run =\n(a)\n* 2 + \"http://x  /* y */\"; // kept\nexported(`${important}`);\nreturn {run}";
        let output = linked(&[("main", source)]).unwrap();
        assert!(output.contains(body), "{output}");
    }

    #[test]
    fn other_forms_are_refused_with_their_line() {
        for line in [
            "export let run = 1;",
            "export default run;",
            "export { run };",
            "export const { run } = all;",
            "export * from \"./a.js\";",
            "import a from \"./a.js\";",
            "import * as a from \"./a.js\";",
            "import { a as b } from \"./a.js\";",
            "import { a } from \"../a.js\";",
            "import { a } from \"./deep/a.js\";",
            "import \"./a.js\";",
            "import(\"./a.js\");",
            "const text = `first line",
            "const text = \"first line\\",
            "run(); /* first line",
            "/* never closed",
        ] {
            assert_eq!(linked(&[("main", line)]), Err(LinkError::Unsupported { module: "main", line }));
        }
    }

    #[test]
    fn an_import_must_exist_and_not_lead_back() {
        let main = ("main", "import { a } from \"./a.js\";\nexport const run = a;");
        assert_eq!(linked(&[main]), Err(LinkError::NoModule("a")));
        assert_eq!(
            linked(&[main, ("a", "const a = 1;")]),
            Err(LinkError::NoExport { module: "a", name: "a" })
        );
        assert_eq!(linked(&[("main", "")]), Err(LinkError::NoExport { module: "main", name: "run" }));
        let back = ("a", "import { run } from \"./main.js\";\nexport const a = 1;");
        assert_eq!(linked(&[main, back]), Err(LinkError::Cycle(vec!["main", "a", "main"])));
    }
}
