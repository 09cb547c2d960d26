"""The pages that reviewers use. They only read: every action is a call to the JSON API."""
