package ingest

import (
	"regexp"
	"strings"
)

var (
	notInWord = regexp.MustCompile(`[^\pL\pN]+`)
	wordStart = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	aside     = regexp.MustCompile(`[(（][^()（）]*[)）]`)

	codeLabel = regexp.MustCompile(`(\b(no|nr|nbr|cd|zip|plz|sku|ean|upc|isbn|iban|acct|account|ref)|\pL number|code|` +
		`(cust|acct|acc|order|emp|dept|card|serial|seq|invoice|item|org|branch)(no|num)|(cust|acct|org|branch) ?id|\p{Han} ?id|号|號|码|碼|邮编|[账帐]户|科目|机构) ?\d?$|^(代码|编号|编码|账号|帐号)`)
	counterLabel = regexp.MustCompile(`^(序号|行号|(row|line) ?(no|number))$`)
	idLabel      = regexp.MustCompile(`\b(id|number)$`)
)

func labelWords(label string) string { return notInWord.ReplaceAllString(foldName(label), " ") }

// mainWords is a label in lower case, with a space between its words and without what it has in brackets.
func mainWords(label string) string {
	return strings.TrimSpace(labelWords(wordStart.ReplaceAllString(aside.ReplaceAllString(label, ""), "$1 $2")))
}

// namesCode tells whether a column's digits are no quantity, so that a later file may have leading zeros.
func namesCode(label string) bool {
	words := mainWords(label)
	return codeLabel.MatchString(words) && !counterLabel.MatchString(words)
}

func namesID(label string) bool { return idLabel.MatchString(mainWords(label)) }

// headingWords are what columns are commonly called, and values seldom are.
var headingWords = regexp.MustCompile(`(^|\s)(name|id|code|no|number|date|time|type|status|description|amount|address|email|phone|category)$|` +
	`^(city|town|country|state|province|region|district|area|street|location|place|site|station|branch|store|shop|company|department|dept|team|group|` +
	`customer|client|user|username|owner|author|employee|manager|supplier|vendor|product|item|brand|model|title|label|text|note|notes|remark|remarks|comment|comments|memo|` +
	`key|value|kind|class|level|grade|role|gender|sex|colou?r|size|unit|currency|language|url|day|month|year|price|quantity|qty|account|surname|firstname|lastname|first|last)$|` +
	`(名称|名稱|姓名|编号|編號|代码|编码|账号|单号|类型|类别|分类|状态|日期|时间|金额|数量|备注|地址|说明|描述|电话|邮箱)$|` +
	`^(城市|省份|省|市|区县|地区|区域|国家|部门|单位|机构|公司|门店|网点|客户|用户|商品|产品|品牌|项目|科目|岗位|职位|职务|性别|民族|学历|等级|级别|标题|内容|摘要|名字|负责人|联系人|币种|渠道)$`)

// namesColumn tells whether a text reads as a column's name.
func namesColumn(text string) bool {
	words := mainWords(text)
	return words != "no" && headingWords.MatchString(words)
}
