import { type Entry, type EntryTarget, entry, field, type Recipients } from '../authoring.js';

const reason = field.text().optional();
const amount_fen = field.fen();
const applicant_id = field.id();
const approval = { approval_id: field.targetId(), subject: field.text(), applicant_id };
const refund = { refund_id: field.targetId(), amount_fen, applicant_id, reason };
const recharge = { recharge_id: field.targetId(), amount_fen, applicant_id, reason };
const customerRefund = { customer_id: field.id(), refund_id: field.targetId(), amount_fen, reason };

const applicant = (data: { applicant_id: string }): Recipients => ({ accounts: [data.applicant_id] });
const page = (type: string, id: string): EntryTarget => ({ type, id });
const approvalPage = (data: { approval_id: string }): EntryTarget => page('wecom_approval_detail', data.approval_id);
const refundPage = (data: { refund_id: string }): EntryTarget => page('refund_detail', data.refund_id);
const remark = (lead: string, text: string | undefined): string => (text === undefined ? '' : lead + text);

const APPROVED = { severity: 'info', zh: '已通过', en: 'approved', zhRemark: '备注：', enRemark: ' Note: ' } as const;
const REJECTED = {
  severity: 'warning',
  zh: '未通过',
  en: 'rejected',
  zhRemark: '原因：',
  enRemark: ' Reason: ',
} as const;

type Verdict = typeof APPROVED | typeof REJECTED;
type MoneyRequest = Entry<{ amount_fen: typeof amount_fen; reason: typeof reason }>;

/** The wording of a verdict on a request for money. */
function verdictOn(zh: string, en: string, verdict: Verdict): Omit<MoneyRequest, 'data' | 'recipients' | 'target'> {
  const label = { 'zh-CN': `${zh}申请${verdict.zh}`, en: `${en} request ${verdict.en}` };
  const request = `${en.toLowerCase()} request`;
  return {
    category: 'approval',
    severity: verdict.severity,
    label,
    text: {
      'zh-CN': (data, { yuan }) => ({
        title: label['zh-CN'],
        body: `您的 ${yuan(data.amount_fen)} 元${zh}申请${verdict.zh}审核。${remark(verdict.zhRemark, data.reason)}`,
      }),
      en: (data, { yuan }) => ({
        title: label.en,
        body: `Your ${request} for CNY ${yuan(data.amount_fen)} was ${verdict.en}.${remark(verdict.enRemark, data.reason)}`,
      }),
    },
  };
}

const refundVerdict = (verdict: Verdict): Entry<typeof refund> => ({
  ...verdictOn('退款', 'Refund', verdict),
  listedFor: 'accounts',
  data: refund,
  recipients: applicant,
  target: refundPage,
});

const rechargeVerdict = (verdict: Verdict): Entry<typeof recharge> => ({
  ...verdictOn('代理充值', 'Agent top-up', verdict),
  listedFor: 'accounts',
  data: recharge,
  recipients: applicant,
  target: (data) => page('agent_recharge_detail', data.recharge_id),
});

const customerRefundVerdict = (verdict: Verdict): Entry<typeof customerRefund> => ({
  ...verdictOn('退款', 'Refund', verdict),
  label: { 'zh-CN': `客户退款${verdict.zh}`, en: `Customer refund ${verdict.en}` },
  listedFor: 'customers',
  data: customerRefund,
  recipients: (data) => ({ customers: [data.customer_id] }),
  target: refundPage,
});

/** The results of approvals, refunds and top-ups. */
export const APPROVAL_ENTRIES = {
  'wecom.approval.approved': entry({
    category: 'approval',
    severity: 'info',
    label: { 'zh-CN': '企微审批已通过', en: 'WeCom request approved' },
    listedFor: 'accounts',
    data: approval,
    recipients: applicant,
    target: approvalPage,
    text: {
      'zh-CN': (data) => ({ title: '审批已通过', body: `您提交的“${data.subject}”已通过审批。` }),
      en: (data) => ({ title: 'Request approved', body: `Your request “${data.subject}” was approved.` }),
    },
  }),
  'wecom.approval.rejected': entry({
    category: 'approval',
    severity: 'warning',
    label: { 'zh-CN': '企微审批已驳回', en: 'WeCom request rejected' },
    listedFor: 'accounts',
    data: { ...approval, reason },
    recipients: applicant,
    target: approvalPage,
    text: {
      'zh-CN': (data) => ({
        title: '审批已驳回',
        body: `您提交的“${data.subject}”已被驳回。${remark(REJECTED.zhRemark, data.reason)}`,
      }),
      en: (data) => ({
        title: 'Request rejected',
        body: `Your request “${data.subject}” was rejected.${remark(REJECTED.enRemark, data.reason)}`,
      }),
    },
  }),
  'wecom.approval.revoked': entry({
    category: 'approval',
    severity: 'warning',
    label: { 'zh-CN': '企微审批已撤销', en: 'WeCom approval revoked' },
    listedFor: 'accounts',
    data: { ...approval, funds_executed: field.flag() },
    recipients: (data) => ({ accounts: [data.applicant_id], roles: data.funds_executed ? ['finance'] : [] }),
    target: approvalPage,
    text: {
      'zh-CN': (data) => ({
        title: '审批已撤销',
        body: `“${data.subject}”的审批已撤销。${data.funds_executed ? '相关资金已执行，需财务核对处理。' : '相关资金未执行。'}`,
      }),
      en: (data) => ({
        title: 'Approval revoked',
        body: `The approval of “${data.subject}” was revoked. ${
          data.funds_executed ? 'Funds have already moved, so finance needs to review it.' : 'No funds have moved.'
        }`,
      }),
    },
  }),
  'refund.approved': refundVerdict(APPROVED),
  'refund.rejected': refundVerdict(REJECTED),
  'agent_recharge.approved': rechargeVerdict(APPROVED),
  'agent_recharge.rejected': rechargeVerdict(REJECTED),
  'customer.refund.approved': customerRefundVerdict(APPROVED),
  'customer.refund.rejected': customerRefundVerdict(REJECTED),
};
