package main

import (
	"cmp"
	_ "embed"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"
)

//go:embed help_zh.yaml
var chineseHelp []byte

// helpWords has the Chinese of each command's and each flag's help, by its English.
func helpWords() (words map[string]string) {
	if err := yaml.Unmarshal(chineseHelp, &words); err != nil {
		panic(err) // the file is part of the binary
	}
	return words
}

// eachHelp visits the texts of a command and of all below it.
func eachHelp(cmd *cobra.Command, visit func(text *string)) {
	visit(&cmd.Short)
	visit(&cmd.Long)
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) { visit(&flag.Usage) })
	for _, member := range cmd.Commands() {
		eachHelp(member, visit)
	}
}

var usageWords = strings.NewReplacer("Usage:", "用法：", "Examples:", "示例：", "Available Commands:", "命令：", "Global Flags:", "通用选项：", "Flags:\n", "选项：\n",
	`Use "`, `用 "`, `" for more information about a command.`, `" 查看命令的说明。`)

func translateHelp(root *cobra.Command) {
	words := helpWords()
	root.PersistentFlags().BoolP("help", "h", false, "show this help")
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	eachHelp(root, func(text *string) { *text = cmp.Or(words[*text], *text) })
	root.SetUsageTemplate(usageWords.Replace(root.UsageTemplate()))
}
