package project

import (
	"reflect"
	"strings"
	"testing"
)

func TestConditionsKeepTheirValuesAsTyped(t *testing.T) {
	got, err := Conditions([]string{"shop=a", " shop =b=c ", "till="})
	if want := (map[string][]string{"shop": {"a", "b=c "}, "till": {""}}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := Conditions([]string{"门店＝西湖"}); err == nil || !strings.Contains(err.Error(), "plain equals sign") {
		t.Errorf("a full-width sign gave %v", err)
	}
}
