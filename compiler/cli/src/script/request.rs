//! One thing that a script asks for, and its spelling in JSON.

use audiograph_schema::describe::Value;
use serde_json::Value as Json;

use super::Answer;

pub struct Request {
    pub verb: Verb,
    pub asset: String,
    pub field: Option<String>,
}

pub enum Verb {
    Get,
    Set(String),
    Add { value: String, file: Option<String> },
    Rename(String),
    Remove,
}

impl Request {
    pub fn from_json(line: &str) -> Answer<Self> {
        let parsed = serde_json::from_str(line).map_err(|error| format!("it is not JSON: {error}"))?;
        let Json::Object(mut object) = parsed else { return Err("it is not a JSON object".into()) };
        let mut take = |key: &str| match object.remove(key) {
            None => Ok(None),
            Some(Json::String(text)) => Ok(Some(text)),
            Some(other) if key == "value" => value_of(other).map(|value| Some(value.to_string())),
            Some(_) => Err(format!("`{key}` must be a string")),
        };
        let needed = |key: &str, text: Option<String>| text.ok_or_else(|| format!("it has no `{key}`"));
        let verb = match &*needed("op", take("op")?)? {
            "get" => Verb::Get,
            "set" => Verb::Set(needed("value", take("value")?)?),
            "add" => Verb::Add { value: needed("value", take("value")?)?, file: take("file")? },
            "rename" => Verb::Rename(needed("name", take("name")?)?),
            "remove" => Verb::Remove,
            other => return Err(format!("`op` is get, set, add, rename or remove, not {other:?}")),
        };
        let field = if matches!(verb, Verb::Rename(_)) { None } else { take("field")? };
        let request = Request { verb, field, asset: needed("asset", take("asset")?)? };
        // A misspelt `field` would otherwise remove the whole asset.
        object.keys().next().map_or(Ok(request), |key| Err(format!("that `op` takes no {key:?}")))
    }
}

fn value_of(json: Json) -> Answer<Value> {
    Ok(match json {
        Json::Bool(flag) => Value::Bool(flag),
        Json::Number(number) => Value::Number(number.as_f64().ok_or("`value` is too large a number")?),
        Json::String(text) => Value::Text(text),
        Json::Array(items) => Value::List(items.into_iter().map(value_of).collect::<Answer<_>>()?),
        Json::Null | Json::Object(_) => {
            return Err("`value` is a number, a boolean, a list, or a string that has it as a source would".into());
        }
    })
}
