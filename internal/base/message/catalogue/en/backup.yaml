backup.feed_needs_look: 'the backup is restored, but feed {{quote .feed}} needs a look: {{.cause}}'
backup.name_needed: '{{.dir}} has no {{.file}}; give the project''s name with --name, and its files are restored too'
backup.on_own_disk: 'The backup is in {{.folder}}, on the project''s own disk. Copy it elsewhere, or set DECANT_ARCHIVE_URL.'
backup.other_project: '{{.dir}} has the project {{.project}}, not {{.name}}'
