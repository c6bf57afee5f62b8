"""The one filter language: parse to a tree, bind it to fields, then compile it or evaluate it here."""
