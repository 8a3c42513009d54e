package main

import "testing"

func TestMasksHideValuesEverywhereAndKeysSeeThemClear(t *testing.T) {
	t.Parallel()
	const card, twin = "6200001234560001", "6200009876540001"
	u := newOperator(t, files{
		"feeds/people.yaml": `source: {files: inbox/*.csv}
columns:
  - {name: card, type: string, mask: card}
  - {name: phone, type: string, mask: phone, pattern: '[\d()（）-]+'}
  - {name: national, type: string, mask: national_id}
  - {name: name, type: string, mask: name}
  - {name: email, type: string, mask: email}
  - {name: note, type: string, mask: redact}
  - {name: town, type: string, mask: {sql: "upper(left(town, 2))"}}
key: card
derive:
  - {name: holder, type: string, sql: card, mask: hash}
max_rejects: 100%`,
		"inbox/a.csv": "card,phone,national,name,email,note,town\n" +
			card + ",138-1234-5678,33010619900101123X,欧阳明,ming@example.com,secret,hangzhou\n" +
			twin + ",（010)6552-9988,,李,x@example.com,,\n" +
			"1234567890,,,,,,\n" +
			card + ",call 13812345678,,欧阳明,,secret,\n" +
			card + ",13812345678\n",
	})
	clear := []string{card, twin, "13812345678", "1234-5678", "19900101", "欧阳明", "ming@", "secret", "hangzhou"}
	u.does("run").has(accounts, "published 5 3 0 0 0 2 0").hides(clear...)
	u.does("sql", "SELECT * FROM people ORDER BY phone, card").hides(clear...).has("card phone national name email note town",
		"620000******0001 010****9988 null * *** null null",
		"620000******0001 138****5678 330106********123X 欧** m***@example.com *** HA",
		"********** null null null null null null")
	u.sees("SELECT uniqExact(holder) AS n FROM people", "n", "3")
	u.does("rejects", "list").hides(clear...).has("class values.card values.phone values._raw",
		"invalid 620000******0001 *** absent", "malformed absent absent ***")
	u.types("rejects", "list").hides(clear...)
	u.types("batches", "show", "1").hides(clear...)
}

func TestErrorsOfAMaskedFeedQuoteNoValue(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"feeds/cards.yaml": `source: {files: inbox/*.csv}
columns: [{name: card, type: string, mask: card}]
rules: [{name: numeric, check: "toInt64(assumeNotNull(card)) > 0"}]`,
		"inbox/a.csv": "card\n6200001234560001x\n",
	})
	u.exits(exitFailed, "run").has("status", "failed").says("CANNOT_PARSE").hides("1234560001")
	u.does("batches", "show", "1").hides("1234560001")
}
