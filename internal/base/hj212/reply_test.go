package hj212

import "testing"

func TestAReplyHasItsPacketsVersion(t *testing.T) {
	for fields, want := range map[string]string{
		"CN=2051;Flag=1":              "ST=91;CN=9014;CP=&&QN=7;CN=2051&&",
		"CN=2051;Flag=3;PNUM=2;PNO=1": "ST=91;CN=9014;CP=&&QN=7;CN=2051;PNO=1;PNUM=2&&",
		"CN=2072;Flag=1":              "ST=91;CN=9013;PW=p;MN=M;CP=&&QN=7&&",
		"CN=2051;Flag=0":              "",
		"CN=2051":                     "",
		"CN=2051;Flag=7;PNUM=2;PNO=1": "QN=7;ST=91;CN=9014;PW=p;MN=M;Flag=4;CP=&&&&",
		"CN=1013;Flag=5":              "QN=7;ST=91;CN=9013;PW=p;MN=M;Flag=4;CP=&&&&",
		"CN=2061;Flag=9;RF=1":         "QN=7;ST=91;CN=9014;PW=p;MN=M;Flag=8;CP=&&&&",
		"CN=9015;Flag=9":              "QN=7;ST=91;CN=9013;PW=p;MN=M;Flag=8;CP=&&&&",
		"CN=9014;Flag=9":              "",
	} {
		p, err := Parse([]byte("QN=7;ST=32;PW=p;MN=M;" + fields + ";CP=&&&&"))
		if err != nil {
			t.Fatal(err)
		}
		if got := string(p.Reply()); got != want {
			t.Errorf("%s gets %q, want %q", fields, got, want)
		}
	}
}
