//! A copy of a recipe that can be passed on.

use toml_edit::visit_mut::{self, VisitMut};
use toml_edit::{Array, DocumentMut, Item, KeyMut, Table, Value};

use super::Recipe;

impl Recipe {
    /// Its text with no comments, and with each scattered source as `rename` gives it. The field is the same.
    #[doc(hidden)]
    pub fn text_to_share(&self, rename: &dyn Fn(&str) -> String) -> String {
        let mut document: DocumentMut = self.text.parse().expect("it was read as TOML");
        Sharing(rename).visit_document_mut(&mut document);
        document.set_trailing("");
        document.to_string()
    }
}

struct Sharing<'a>(&'a dyn Fn(&str) -> String);

impl VisitMut for Sharing<'_> {
    fn visit_table_mut(&mut self, table: &mut Table) {
        table.decor_mut().clear();
        visit_mut::visit_table_mut(self, table);
    }

    fn visit_table_like_kv_mut(&mut self, mut key: KeyMut<'_>, item: &mut Item) {
        key.leaf_decor_mut().clear();
        key.dotted_decor_mut().clear();
        if let Some(source) = item.as_str().filter(|_| key.get().eq_ignore_ascii_case("source")) {
            *item = toml_edit::value(self.0(source));
        }
        visit_mut::visit_table_like_kv_mut(self, key, item);
    }

    fn visit_value_mut(&mut self, value: &mut Value) {
        value.decor_mut().clear();
        value.as_array_mut().into_iter().for_each(Array::fmt);
        if let Some(table) = value.as_inline_table_mut() {
            table.set_trailing("");
        }
        visit_mut::visit_value_mut(self, value);
    }
}
